/* Keeps the contract of ../shared_heap.h for the runtime's own allocator, by looking at the slots
 * of each lot (lots.h).
 *
 *   a slot in use:  | header | fields ... | red zone | spare words |
 *   a free slot:    | header | link to another free slot of its pool, or NULL | ...
 *
 * A block's header does not count its red zone. The runtime's sweeper does not mind, because it
 * steps from slot to slot and not from header to header.
 */
#include "integration/ocaml5/checker/shared_heap.h"

#include "alloc/options/options.h"
#include "checker/history.h"
#include "checker/invariants/invariants.h"
#include "checker/memcheck.h"
#include "checker/patterns.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/violation.h"
#include "integration/ocaml5/checker/major/damage.h"
#include "integration/ocaml5/checker/stock/lots.h"
#include "integration/ocaml5/releases/differences.h"

#include <stdio.h>

void ta_shared_heap_print_stats(uint64_t allocations) {
  fprintf(stderr, TA_STATS_FORMAT "\n", "stock", allocations);
}

ta_word *ta_shared_heap_allocate(struct caml_heap_state *heap, size_t words, size_t zone_words,
                                 unsigned tag) {
  return (ta_word *)caml_shared_try_alloc(heap, Wosize_whsize(words + zone_words), tag, 0);
}

/* For Valgrind, the zone in a pool's slot is forbidden already, as all of a free slot is. */
void ta_shared_heap_add_zone(ta_word *block, size_t words, size_t zone_words) {
  ta_lot_note(block, words + zone_words);
  *block = ta_header(words, ta_colour(*block), ta_tag(*block));
  if (ta_memcheck_mode == TA_MEMCHECK_OFF)
    ta_zone_write(block + words, zone_words, TA_WHITE);
  else if (!ta_fits_a_pool(words + zone_words))
    ta_memcheck_forbid(block + words, Bsize_wsize(zone_words));
}

void ta_shared_heap_start_cycle(struct caml_heap_state *heap) {
  caml_cycle_heap(heap);
}

intnat ta_shared_heap_sweep(struct caml_heap_state *heap, intnat budget_words) {
  return caml_sweep(heap, budget_words);
}

static ta_word *slot_at(struct ta_slots slots, size_t index) {
  return slots.first + index * slots.slot_words;
}

struct ta_adjacent ta_shared_heap_adjacent(const ta_word *block) {
  const struct ta_slots slots = ta_lot_slots(block);
  if (!slots.is_pool)
    return (struct ta_adjacent){0};
  return (struct ta_adjacent){
      .previous = block == slots.first ? NULL : block - slots.slot_words,
      .next = block == slot_at(slots, slots.count - 1) ? NULL : block + slots.slot_words};
}

/* Whether the history says that the slot holds a block which the runtime must not reuse. */
static bool is_kept(const ta_word *slot) {
  const enum ta_state_of_block state = ta_history_state(slot);
  return state == TA_LIVE || state == TA_IN_QUARANTINE;
}

static void check_link(struct ta_slots slots, const ta_word *slot) {
  const ta_word *next = (const ta_word *)slot[1];
  const size_t offset_bytes = (uintptr_t)next - (uintptr_t)slots.first;
  const size_t slot_bytes = Bsize_wsize(slots.slot_words);
  if (next != NULL && (offset_bytes >= slots.count * slot_bytes || offset_bytes % slot_bytes != 0 ||
                       ta_history_state(next) == TA_LIVE))
    ta_damage_report(TA_MEMBERSHIP, slot, slot + 1,
                     "a free slot's link, %p, is not to another of its pool", (const void *)next);
}

/* Checks the run of free slots that begins at slot `index`, and returns its length. That is 0 if
 * the slot is in use. A run is believed only as far as it is sound, in case a report is suppressed.
 */
static size_t check_free_run(struct ta_slots slots, size_t index) {
  const ta_word *const first = slot_at(slots, index);
  const size_t length = slots.is_pool && !is_kept(first) ? ta_free_slots_from(*first) : 0;
  if (length != 0)
    check_link(slots, first);
  for (size_t i = 1; i < length; i++) {
    const bool outside = index + i == slots.count;
    if (outside || is_kept(slot_at(slots, index + i))) {
      ta_damage_report(TA_MEMBERSHIP, first, first, "a run of %zu free slots %s", length,
                       outside ? "goes past the end of its pool" : "covers a block in use");
      return i;
    }
  }
  return length;
}

struct used_walk {
  ta_used_block_visitor *visit;
  void *context;
};

static void visit_used_slots(struct ta_slots slots, void *context) {
  const struct used_walk *walk = context;
  for (size_t i = 0; i < slots.count;) {
    const size_t free_slots = check_free_run(slots, i);
    if (free_slots == 0)
      walk->visit(slot_at(slots, i), slots.slot_words, walk->context);
    i += free_slots == 0 ? 1 : free_slots;
  }
}

void ta_shared_heap_each_used(ta_used_block_visitor *visit, void *context) {
  ta_lots_walk(visit_used_slots, &(struct used_walk){visit, context});
}

/* This asks the history which slots hold a block, and reads no free slot. Those are forbidden
 * memory, and Valgrind is slow to let it be read even while it is muted. */
static void visit_kept_slots(struct ta_slots slots, void *visit) {
  for (size_t i = 0; i < slots.count; i++) {
    ta_word *block = slot_at(slots, i);
    const enum ta_state_of_block state = ta_history_state(block);
    if (state == TA_LIVE && ta_words(*block) > slots.slot_words)
      ta_major_bad_header(block, 0);
    if (state == TA_LIVE || state == TA_IN_QUARANTINE)
      ((void (*)(ta_word *))visit)(block);
  }
}

bool ta_major_walk(void (*visit)(ta_word *block)) {
  ta_lots_walk(visit_kept_slots, (void *)visit);
  return true;
}
