#include "integration/common/checker/stubs/allocation.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/patterns.h"
#include "checker/stacks.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/sites.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/stubs/stress.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/checker/young/blocks.h"
#include "integration/common/checker/young/inline.h"
#include "integration/common/checker/young/records.h"
#include "integration/common/family.h"

#include <string.h>

DECLARE_REAL(caml_alloc);
DECLARE_REAL(caml_alloc_small);
DECLARE_REAL(caml_alloc_tuple);
DECLARE_REAL(caml_alloc_some);
DECLARE_REAL(caml_alloc_float_array);
DECLARE_REAL(caml_alloc_string);
DECLARE_REAL(caml_alloc_initialized_string);
DECLARE_REAL(caml_copy_string);
DECLARE_REAL(caml_copy_double);
DECLARE_REAL(caml_alloc_custom);
DECLARE_REAL(caml_alloc_custom_mem);
DECLARE_REAL(caml_alloc_array);
DECLARE_REAL(caml_input_value_from_block);
DECLARE_REAL(caml_process_pending_actions);
DECLARE_REAL(caml_process_pending_actions_exn);

struct request {
  bool from_stub;
  ta_stack site;
  const ta_word *zone;
};

/* Each wrapper calls `begin` before the runtime's function, and `finish` on the block that it made.
 */
static struct request begin(struct ta_entry entry, size_t wosize) {
  /* The runtime returns a static atom for an empty block, so no collection can happen here. */
  if (wosize == 0)
    return (struct request){0};
  struct request request = {.from_stub = ta_calls_enter_runtime(entry)};
  if (ta_collector.depth != 0 || !ta_lock_is_held())
    return request;
  request.site = ta_site_here(entry);
  if (request.from_stub)
    ta_stress(request.site);
  if (wosize <= Max_young_wosize)
    request.zone = ta_young_reserve(Whsize_wosize(wosize));
  return request;
}

static value finish(struct request request, value block, bool padded) {
  if (request.zone != NULL)
    ta_young_record((ta_word *)block - 1, request.zone, request.site, padded, request.from_stub);
  else if (padded && ta_history_state((ta_word *)block - 1) == TA_LIVE)
    ta_history_find((ta_word *)block - 1)->padded = true;
  ta_inline_resume();
  return block;
}

/* With the option undefined_bytes, tells Valgrind that the bytes of a new string, float array or
 * abstract block are undefined. */
static value leave_undefined(value block, size_t bytes) {
  if (ta_checker.options.undefined_bytes != 0 && Tag_val(block) >= No_scan_tag)
    ta_memcheck_undefine(Op_val(block), bytes);
  return block;
}

static size_t string_wosize(size_t bytes) {
  return bytes / sizeof(value) + 1;
}

value caml_alloc(mlsize_t wosize, tag_t tag) {
  const struct request request = begin(TA_ENTRY(), wosize);
  return leave_undefined(finish(request, REAL(caml_alloc)(wosize, tag), false),
                         Bsize_wsize(wosize));
}

value caml_alloc_tuple(mlsize_t wosize) {
  const struct request request = begin(TA_ENTRY(), wosize);
  return finish(request, REAL(caml_alloc_tuple)(wosize), false);
}

TA_COLD static void report_oversized(size_t wosize) {
  ta_found(ta_caught_in_the_act(TA_OVERSIZED_SMALL, 0),
           "it was asked for %zu words, and Max_young_wosize is %d", wosize, Max_young_wosize);
}

value caml_alloc_small(mlsize_t wosize, tag_t tag) {
  if (wosize == 0 || wosize > Max_young_wosize) {
    report_oversized(wosize);
    return REAL(caml_alloc_small)(wosize, tag);
  }
  const struct request request = begin(TA_ENTRY(), wosize);
  const value block = REAL(caml_alloc_small)(wosize, tag);
  if (request.from_stub && tag < No_scan_tag) {
    ta_fill((ta_word *)block, wosize, TA_UNSET);
    ta_memcheck_undefine(Op_val(block), Bsize_wsize(wosize));
  }
  return leave_undefined(finish(request, block, false), Bsize_wsize(wosize));
}

value caml_alloc_some(value content) {
  CAMLparam1(content);
  /* The entry has no frame: the roots that were just registered lie below the caller's frame, and
   * would be taken for roots that a function left behind. */
  const struct request request = begin((struct ta_entry){__func__, TA_CALL_SITE(), NULL}, 1);
  CAMLreturn(finish(request, REAL(caml_alloc_some)(content), false));
}

value caml_alloc_float_array(mlsize_t length) {
  const struct request request = begin(TA_ENTRY(), length);
  return leave_undefined(finish(request, REAL(caml_alloc_float_array)(length), false),
                         length * sizeof(double));
}

value caml_copy_double(double number) {
  const struct request request = begin(TA_ENTRY(), Double_wosize);
  return finish(request, REAL(caml_copy_double)(number), false);
}

value caml_alloc_string(mlsize_t bytes) {
  const struct request request = begin(TA_ENTRY(), string_wosize(bytes));
  return leave_undefined(finish(request, REAL(caml_alloc_string)(bytes), true), bytes);
}

value caml_alloc_initialized_string(mlsize_t bytes, const char *text) {
  const struct request request = begin(TA_ENTRY(), string_wosize(bytes));
  return finish(request, REAL(caml_alloc_initialized_string)(bytes, text), true);
}

value caml_copy_string(const char *text) {
  const struct request request = begin(TA_ENTRY(), string_wosize(strlen(text)));
  return finish(request, REAL(caml_copy_string)(text), true);
}

value caml_alloc_array(value (*convert)(const char *), const char *TA_CONST *items) {
  if (items[0] != NULL)
    ta_may_collect(TA_ENTRY(), NULL, 0);
  return REAL(caml_alloc_array)(convert, items);
}

value caml_copy_string_array(const char *TA_CONST *items) {
  if (items[0] != NULL)
    ta_may_collect(TA_ENTRY(), NULL, 0);
  return REAL(caml_alloc_array)(caml_copy_string, items);
}

value caml_input_value_from_block(TA_CONST char *data, intnat bytes) {
  ta_may_collect(TA_ENTRY(), NULL, 0);
  return REAL(caml_input_value_from_block)(data, bytes);
}

/* Newer runtimes take the length of the buffer as a third argument. Patch releases are accepted by
 * series, so the wrapper does not go by the version: it always passes on three arguments, and a
 * runtime that takes two ignores the third register. It has another name in C, so that it does not
 * clash with the header's prototype. */
typedef value input_from_malloc(char *data, intnat offset, uintnat bytes);
extern TA_SHARED input_from_malloc REAL(caml_input_value_from_malloc);
TA_SHARED input_from_malloc our_input_from_malloc __asm__("caml_input_value_from_malloc");

value our_input_from_malloc(char *data, intnat offset, uintnat bytes) {
  ta_may_collect(TA_ENTRY_NAMED("caml_input_value_from_malloc"), NULL, 0);
  return REAL(caml_input_value_from_malloc)(data, offset, bytes);
}

void caml_process_pending_actions(void) {
  ta_may_collect(TA_ENTRY(), NULL, 0);
  REAL(caml_process_pending_actions)();
  ta_inline_resume();
}

value caml_process_pending_actions_exn(void) {
  ta_may_collect(TA_ENTRY(), NULL, 0);
  const value result = REAL(caml_process_pending_actions_exn)();
  ta_inline_resume();
  return result;
}

/* The runtime implements these two with caml_alloc_small or caml_alloc_shr, whose wrappers do
 * the checks. */
value caml_alloc_custom(TA_CONST struct custom_operations *operations, uintnat bytes, mlsize_t used,
                        mlsize_t most) {
  ta_site_entered_from(TA_CALL_SITE());
  return REAL(caml_alloc_custom)(operations, bytes, used, most);
}

value caml_alloc_custom_mem(TA_CONST struct custom_operations *operations, uintnat bytes,
                            mlsize_t used) {
  ta_site_entered_from(TA_CALL_SITE());
  return REAL(caml_alloc_custom_mem)(operations, bytes, used);
}
