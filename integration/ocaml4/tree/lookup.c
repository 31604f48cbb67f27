/* "Is this address in the heap?" The marker, compare and hash ask it of every pointer. The
 * runtime's hash table still answers for all but the arena, and is the quicker for being small. */
#include "integration/ocaml4/tree/state.h"

/* See the file `redirects`. */
TA_SHARED int treealloc_stock_page_table_lookup(void *address);
TA_SHARED int treealloc_lookup_for_marking(void *address);

enum { PREFETCH_FIELDS = 4 };

int caml_page_table_lookup(void *address) {
  if (__builtin_expect(ta_arena_owns(&ta_backend.arena, address), 1))
    return In_heap;
  return treealloc_stock_page_table_lookup(address);
}

/* The marker is about to read this block's header, and its children's soon after. The reads stay
 * within the page, so they are safe whatever the address is. GCC drops the calls of a function that
 * only prefetches, unless it is inlined first. */
static inline __attribute__((always_inline)) void prefetch_children(const ta_word *fields) {
  const size_t offset_bytes = (uintptr_t)fields % Page_size;
  if (offset_bytes < sizeof *fields || offset_bytes > Page_size - PREFETCH_FIELDS * sizeof *fields)
    return;
  if (ta_colour(fields[-1]) == TA_WHITE && ta_tag(fields[-1]) < No_scan_tag)
    for (size_t i = 0; i < PREFETCH_FIELDS; i++)
      __builtin_prefetch((const void *)(fields[i] - sizeof *fields));
}

int treealloc_lookup_for_marking(void *address) {
  if (__builtin_expect(!ta_arena_owns(&ta_backend.arena, address), 0))
    return treealloc_stock_page_table_lookup(address);
  if (!TA_MARKER_PREFETCHES)
    prefetch_children(address);
  return In_heap;
}
