/* Allocating and sweeping, of the contract of ../shared_heap.h, over the tree. walk.h has the rest.
 *
 * The sweeper steps from header to header. If it ran between a stub's overflow and the next full
 * check, it would take the damage for a header, and wreck the heap before we could report the
 * cause. So each domain sweeps all of its heap as a cycle starts, while the world is still stopped
 * and the heap has just been checked. The runtime paces a cycle by the sweeper's work, so that work
 * is reported to it slice by slice, as if it were done then.
 */
#include "integration/ocaml5/checker/shared_heap.h"

#include "checker/memcheck.h"
#include "checker/patterns.h"
#include "integration/ocaml5/backend.h"
#include "integration/ocaml5/releases/pacing.h"

static intnat unreported_words[TA_MOST_DOMAINS];

/* The allocator prints the line itself. */
void ta_shared_heap_print_stats(uint64_t allocations) {
  (void)allocations;
}

static ta_word *allocate_movable(struct ta_local *local, size_t words, unsigned tag) {
  ta_word *const block = ta_space_allocate(&local->spaces[TA_MOVABLE], words, TA_FROM_THE_LAST);
  if (block == NULL)
    return NULL;
  *block = ta_header(words, ta_fresh_colour(), tag);
  return block;
}

/* A block that can move in an unchecked program must not be made too large for that by its zone. */
ta_word *ta_shared_heap_allocate(struct caml_heap_state *heap, size_t words, size_t zone_words,
                                 unsigned tag) {
  const size_t whole_words = words + zone_words;
  if (words <= TA_MOST_MOVABLE_WORDS && whole_words > TA_MOST_MOVABLE_WORDS)
    return allocate_movable(ta_local_of(heap), whole_words, tag);
  return (ta_word *)caml_shared_try_alloc(heap, Wosize_whsize(whole_words), tag, 0);
}

/* For Valgrind the zone is forbidden already, as all free memory is. */
void ta_shared_heap_add_zone(ta_word *block, size_t words, size_t zone_words) {
  *block = ta_header(words, ta_colour(*block), ta_tag(*block));
  block[words] = ta_filler_header(zone_words);
  if (ta_memcheck_mode == TA_MEMCHECK_OFF)
    ta_fill(block + words + 1, zone_words - 1, TA_CANARY);
}

void ta_shared_heap_start_cycle(struct caml_heap_state *heap) {
  caml_cycle_heap(heap);
  unreported_words[ta_domain_index()] = Max_long - caml_sweep(heap, Max_long);
}

intnat ta_shared_heap_sweep(struct caml_heap_state *heap, intnat budget_words) {
  (void)heap;
  intnat *const unreported = &unreported_words[ta_domain_index()];
  if (budget_words <= 0)
    return budget_words;
  const intnat done_words = budget_words < *unreported ? budget_words : *unreported;
  *unreported -= done_words;
  return budget_words - done_words;
}
