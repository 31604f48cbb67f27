/* Tells whom a block from malloc is for. timer/mallocs.h has the contracts. */
#include "alloc/malloc_limits.h"
#include "integration/common/timer/host.h"
#include "timer/clock.h"
#include "timer/mallocs.h"

/* The minor heap has three tables, whose entries take one, two and three words. Each starts with an
 * entry for every eighth word of the heap, which it may double, and a reserve. They can be large,
 * but are hardly touched. */
static bool is_minor_table(size_t bytes) {
  enum { WORDS_PER_ENTRY = 8, RESERVE = 256, LARGEST_ENTRY_WORDS = 3 };
  const uint64_t least = ta_host_young_words() / WORDS_PER_ENTRY;
  for (size_t words = 1; words <= LARGEST_ENTRY_WORDS && least != 0; words++) {
    const uint64_t entries = bytes / Bsize_wsize(words) - RESERVE, factor = entries / least;
    if (bytes % Bsize_wsize(words) == 0 && entries % least == 0 &&
        __builtin_popcountll(factor) == 1)
      return true;
  }
  return false;
}

bool ta_malloc_is_for_heap(uintptr_t from, size_t bytes) {
  return ta_host_is_heap_malloc(from, bytes) || is_minor_table(bytes) ||
         ta_malloc_limits_is_decoy(bytes);
}

bool ta_malloc_has_silent_owner(void) {
  TA_PER_THREAD const struct caml_custom_elt *last_end;
  TA_PER_THREAD uint64_t last_minors;
  const struct caml_custom_table table = *ta_custom_table();
  const bool is_new = table.ptr != last_end || ta_minor_collections() != last_minors;
  last_end = table.ptr;
  last_minors = ta_minor_collections();
  /* At its limit the table is being moved, and this may be the call of realloc that does so. */
  return is_new && table.ptr > table.base && table.ptr < table.limit && table.ptr[-1].mem == 0;
}
