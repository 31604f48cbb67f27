/* "Is this address in the heap?" The marker, compare and hash ask it of every pointer. The
 * arena and the minor heap are known by their ranges. The runtime's hash table answers for the
 * rest. It scatters the pages of static data among the minor heap's, so those are cached side by
 * side. */
#include "integration/ocaml4/tree/state.h"

/* See the file `redirects`. */
TA_SHARED int treealloc_stock_page_table_lookup(void *address);
TA_SHARED int treealloc_stock_page_table_add(int kind, void *start, void *end);
TA_SHARED int treealloc_stock_page_table_remove(int kind, void *start, void *end);
TA_SHARED int treealloc_lookup_for_marking(void *address);

enum { PREFETCH_FIELDS = 4, CACHED_PAGES = 2048 };

/* Each entry is one more than the number of a page that holds static data alone, or else 0. */
static uintptr_t cache[CACHED_PAGES];

static void forget_pages(const void *start, const void *end) {
  const uintptr_t first = (uintptr_t)start / Page_size;
  const uintptr_t last = ((uintptr_t)end - 1) / Page_size;
  for (uintptr_t page = first; page <= last && page < first + CACHED_PAGES; page++)
    cache[page % CACHED_PAGES] = 0;
}

int caml_page_table_add(int kind, void *start, void *end) {
  forget_pages(start, end);
  return treealloc_stock_page_table_add(kind, start, end);
}

int caml_page_table_remove(int kind, void *start, void *end) {
  forget_pages(start, end);
  return treealloc_stock_page_table_remove(kind, start, end);
}

__attribute__((noinline)) static int look_up_and_cache(void *address) {
  const uintptr_t page = (uintptr_t)address / Page_size;
  const int kinds = treealloc_stock_page_table_lookup(address);
  if (kinds == In_static_data)
    cache[page % CACHED_PAGES] = page + 1;
  return kinds;
}

static inline int look_outside_arena(void *address) {
  if ((value *)address >= Caml_state->young_start && (value *)address < Caml_state->young_end)
    return In_young;
  const uintptr_t page = (uintptr_t)address / Page_size;
  return cache[page % CACHED_PAGES] == page + 1 ? In_static_data : look_up_and_cache(address);
}

int caml_page_table_lookup(void *address) {
  if (__builtin_expect(ta_arena_owns(&ta_backend.arena, address), 1))
    return In_heap;
  return look_outside_arena(address);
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
    return look_outside_arena(address);
  if (!TA_MARKER_PREFETCHES)
    prefetch_children(address);
  return In_heap;
}
