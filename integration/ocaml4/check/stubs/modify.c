/* caml_modify and caml_initialize, when the program's C code calls them. */
#include "checker/symbols.h"
#include "integration/ocaml4/check/code.h"
#include "integration/ocaml4/check/major/major.h"
#include "integration/ocaml4/check/stubs/stubs.h"
#include "integration/ocaml4/check/young/young.h"

TA_SHARED value caml_array_fill(value array, value offset, value length, value content);
DECLARE_REAL(caml_array_fill);
DECLARE_REAL(caml_modify);
DECLARE_REAL(caml_initialize);

enum { RECENT_BLOCKS = 8 };

static bool is_from_stub(uintptr_t caller) {
  return !ta_is_ocaml_code(caller) &&
         (!ta_is_runtime_code(caller) || caller + 1 == (uintptr_t)ta_stub_return);
}

static void report(enum ta_fault fault, const void *address, const char *what) {
  const struct ta_trace trace = ta_code_trace();
  ta_found((struct ta_finding){.fault = fault,
                               .address = Is_in_heap_or_young(address) ? address : NULL,
                               .trace = trace,
                               .culprit = ta_code_c_culprit(&trace)},
           "%s: %p", what, address);
}

/* Finding the start of a large block takes long, so the last few are remembered. */
static const ta_word *old_block_holding(const ta_word *field) {
  static const ta_word *recent[RECENT_BLOCKS];
  static size_t next;
  for (size_t i = 0; i < RECENT_BLOCKS; i++)
    if (field > recent[i] && ta_history_state(recent[i]) == TA_LIVE &&
        field < recent[i] + ta_words(*recent[i]))
      return recent[i];
  const ta_word *block = ta_history_live_below(field, (size_t)Caml_state->stat_heap_wsz);
  if (block == NULL || field >= block + ta_words(*block) + TA_PROMOTED_ZONE_WORDS)
    return NULL;
  if (ta_words(*block) > Max_young_wosize)
    recent[next++ % RECENT_BLOCKS] = block;
  return block;
}

static void check_content(value content) {
  if (!ta_is_stale((ta_word)content))
    return;
  const struct ta_trace trace = ta_code_trace();
  ta_report_stale((ta_word)content, ta_code_c_culprit(&trace), "was stored in a block");
}

/* The page table knows only pages, and a C variable can share one with OCaml's static data. */
static bool is_c_variable(const void *address) {
  for (const struct ta_segment *data = caml_data_segments; data != NULL && data->begin != NULL;
       data++)
    if (address >= (const void *)data->begin && address < (const void *)data->end)
      return false;
  return ta_module_of((uintptr_t)address) == ta_module_of((uintptr_t)&ta_check);
}

/* A field in a place that is protected or forbidden is left for the store itself to trip over. */
static void check_field(const ta_word *field) {
  if (ta_area_is_spent(field) || ta_compaction_left(field) || !ta_lock_is_held())
    return;
  const int place = caml_page_table_lookup((void *)field);
  if (place == Not_in_heap || (place == In_static_data && is_c_variable(field))) {
    report(TA_MODIFY_OUTSIDE_BLOCK, field, "the address is outside the OCaml heap");
    return;
  }
  const bool old = (place & In_heap) != 0;
  const ta_word *block = old ? old_block_holding(field) : NULL;
  if ((place & In_young) != 0)
    block = ta_young_block_holding(field);
  if (block == NULL)
    return;
  if (field >= block + ta_words(*block) || field == block)
    report(TA_OVERFLOW, field, "caml_modify was given an address outside the block's fields");
  else if (ta_tag(*block) >= No_scan_tag)
    report(TA_MODIFY_OUTSIDE_BLOCK, field, "the collector does not scan the block that holds");
  else if (old && *field == TA_UNSET)
    report(TA_MODIFY_UNINITIALISED, field, "the field has no old contents yet");
}

void caml_modify(value *field, value content) {
  if (is_from_stub(TA_CALL_SITE())) {
    check_content(content);
    check_field((const ta_word *)field);
  }
  ta_barrier_saw_store((const ta_word *)field, (ta_word)content);
  REAL(caml_modify)(field, content);
}

void caml_initialize(value *field, value content) {
  if (is_from_stub(TA_CALL_SITE()))
    check_content(content);
  ta_barrier_saw_store((const ta_word *)field, (ta_word)content);
  REAL(caml_initialize)(field, content);
}

/* It has a copy of the barrier inside it, so the watch would not see its stores. */
value caml_array_fill(value array, value offset, value length, value content) {
  ta_barrier_settle();
  return REAL(caml_array_fill)(array, offset, length, content);
}
