#include "integration/ocaml5/checker/major/allocate.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/invariants/invariants.h"
#include "checker/memcheck.h"
#include "checker/patterns.h"
#include "checker/stacks.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/sites.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/wrap.h"
#include "integration/ocaml5/checker/shared_heap.h"

#include <string.h>

DECLARE_REAL(caml_alloc_shr);
DECLARE_REAL(caml_alloc_shr_noexc);
DECLARE_REAL(caml_alloc_shr_reserved);

static atomic_uint_fast64_t allocations;

__attribute__((destructor)) static void print_summary(void) {
  if (ta_checker.options.stats != 0)
    ta_shared_heap_print_stats(allocations);
}

static ta_word *make_block(struct caml_heap_state *heap, size_t words, unsigned tag,
                           size_t zone_words, ta_stack born) {
  ta_word *block = ta_shared_heap_allocate(heap, words, zone_words, tag);
  if (block == NULL)
    return NULL;
  const enum ta_state_of_block state = ta_history_state(block);
  if (!ta_major_holds(block) || state == TA_LIVE || state == TA_ZONE || state == TA_IN_QUARANTINE)
    ta_found((struct ta_finding){.invariant = TA_MEMBERSHIP, .address = block},
             "the allocator handed out %p, which is not free", (const void *)block);
  ta_memcheck_block_born(block, words);
  ta_shared_heap_add_zone(block, words, zone_words);
  ta_history_begin(block, words, zone_words, tag, born);
  return block;
}

ta_word *ta_major_copy(struct caml_heap_state *heap, ta_word *block) {
  const size_t zone_words = ta_major_check_block(block, 0);
  const size_t words = ta_words(*block);
  const union ta_record before = *ta_history_find(block);
  ta_word *copy = make_block(heap, words, ta_tag(*block), zone_words, before.born);
  if (copy == NULL)
    return NULL;
  memcpy(copy, block, Bsize_wsize(words));
  ta_history_find(copy)->padded = before.padded;
  ta_history_find(copy)->promoted = before.promoted;
  ta_history_end(block, words, TA_MOVED);
  ta_memcheck_block_died(block);
  return copy;
}

static ta_word *allocate(struct caml_heap_state *heap, mlsize_t wosize, tag_t tag,
                         size_t zone_words, ta_stack born) {
  if (wosize > Max_wosize - zone_words)
    return NULL;
  if (ta_checker.options.stats != 0)
    allocations++;
  ta_memcheck_mute();
  ta_word *block = make_block(heap, Whsize_wosize(wosize), tag, zone_words, born);
  ta_memcheck_unmute();
  return block;
}

value *treealloc_checker_allocate_promoted(struct caml_heap_state *heap, mlsize_t wosize, tag_t tag,
                                           reserved_t reserved) {
  (void)reserved;
  ta_word *block = allocate(heap, wosize, tag, TA_PROMOTED_ZONE_WORDS, ta_collector.stack);
  if (block != NULL)
    ta_history_find(block)->promoted = true;
  return (value *)block;
}

value *treealloc_checker_allocate_unmarshalled(struct caml_heap_state *heap, mlsize_t wosize,
                                               tag_t tag, reserved_t reserved) {
  (void)reserved;
  ta_word *block = allocate(heap, wosize, tag, TA_PROMOTED_ZONE_WORDS, ta_site_here(TA_ENTRY()));
  if (block == NULL)
    return NULL;
  ta_history_find(block)->padded = tag == String_tag;
  /* If the input turns out to be bad, Marshal abandons the block unfilled. The collector never
   * scans it, because it is unreachable, but the full check does. */
  if (tag < No_scan_tag)
    ta_fill(block + 1, wosize, Val_unit);
  return (value *)block;
}

/* Who called caml_alloc_shr. Our wrapper leaves this for treealloc_checker_allocate_directly, since
 * the runtime's own caml_alloc_shr lies between the two. */
static _Thread_local struct request {
  ta_stack born;
  bool from_stub;
} request;

value *treealloc_checker_allocate_directly(struct caml_heap_state *heap, mlsize_t wosize, tag_t tag,
                                           reserved_t reserved) {
  (void)reserved;
  ta_word *block = allocate(heap, wosize, tag, TA_C_ZONE_WORDS, request.born);
  if (block != NULL)
    ta_major_given(block, request.from_stub);
  request = (struct request){0};
  return (value *)block;
}

/* Fills in `request`. Returns false for an empty block, which is a static atom and not allocated.
 */
static bool begin(struct ta_entry entry, mlsize_t wosize) {
  if (wosize != 0)
    request =
        (struct request){.from_stub = ta_calls_enter_runtime(entry), .born = ta_site_here(entry)};
  return wosize != 0;
}

value caml_alloc_shr(mlsize_t wosize, tag_t tag) {
  return begin(TA_ENTRY(), wosize) ? REAL(caml_alloc_shr)(wosize, tag) : Atom(tag);
}

value caml_alloc_shr_noexc(mlsize_t wosize, tag_t tag) {
  return begin(TA_ENTRY(), wosize) ? REAL(caml_alloc_shr_noexc)(wosize, tag) : Atom(tag);
}

value caml_alloc_shr_reserved(mlsize_t wosize, tag_t tag, reserved_t reserved) {
  return begin(TA_ENTRY(), wosize) ? REAL(caml_alloc_shr_reserved)(wosize, tag, reserved)
                                   : Atom(tag);
}
