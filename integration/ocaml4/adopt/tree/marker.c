/* Our marker in an unmodified program, whose chunks come from malloc. If the program overwrites the
 * hook, the runtime's marker simply does all the work again. */
#include "integration/ocaml4/marker.h"

#include "integration/ocaml4/adopt/takeover.h"

#include <string.h>

/* The runtime's page table is a hash table with an entry for each page, and asking it would take
 * much of the marker's time. So it is asked only about what this table does not know. There is a
 * place for each region of 64 KiB in 4 GiB. If the region lies wholly in a chunk, the place holds
 * the complement of the rest of its address. */
enum { REGION_BYTES = 1 << 16, REGIONS = 1 << 16 };
static uint32_t regions[REGIONS];

static inline uint32_t *place_of(uintptr_t address) {
  return &regions[address / REGION_BYTES % REGIONS];
}

static inline uint32_t entry_of(uintptr_t address) {
  return ~(uint32_t)(address / REGION_BYTES / REGIONS);
}

static inline bool ta_marker_follows(const struct ta_marker *marker, ta_word field) {
  (void)marker;
  if (field % 2 != 0)
    return false;
  /* The entry for the highest 4 GiB would be zero, which is also an empty place. */
  const uint32_t entry = *place_of(field);
  return (entry != 0 && entry == entry_of(field)) ||
         (!Is_young((value)field) && Is_in_heap((void *)field));
}

/* The heap as it was when the table was filled. */
static intnat known_words, known_compactions;

static void learn_chunks(void) {
  if (Caml_state->stat_compactions != known_compactions || Caml_state->stat_heap_wsz < known_words)
    memset(regions, 0, sizeof regions);
  else if (Caml_state->stat_heap_wsz == known_words)
    return;
  known_words = Caml_state->stat_heap_wsz;
  known_compactions = Caml_state->stat_compactions;
  for (const char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk)) {
    const uintptr_t end = (uintptr_t)chunk + Chunk_size(chunk);
    for (uintptr_t region = ((uintptr_t)chunk + REGION_BYTES - 1) & -(uintptr_t)REGION_BYTES;
         region + REGION_BYTES <= end; region += REGION_BYTES)
      *place_of(region) = entry_of(region);
  }
}

static bool is_brisk;
static caml_timing_hook next_hook;

/* A program that asks for a slice wants only as much work as it says. The hook is not told who
 * asked. But the runtime's own slices follow allocation, move its trigger first, and leave no
 * credit. */
static bool may_be_automatic(void) {
  return Caml_state->young_trigger == Caml_state->young_alloc_start &&
         caml_major_work_credit == 0 && caml_allocated_words > 0;
}

static void on_slice(void) {
  if (next_hook != NULL)
    next_hook();
  if (caml_gc_phase != Phase_mark || !may_be_automatic() || !ta_takeover_holds())
    return;
  if (is_brisk)
    ta_pace_hasten();
  learn_chunks();
  ta_marker_work(0);
}

void ta_takeover_slices(bool brisk_marking) {
  is_brisk = brisk_marking;
  next_hook = caml_major_slice_begin_hook;
  caml_major_slice_begin_hook = on_slice;
}
