#include "integration/ocaml4/tree/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct ta_backend ta_backend;

static void print_stats(void) {
  fprintf(stderr, TA_STATS_FORMAT " released_chunks=%" PRIu64 " purged_bytes=%zu\n", "tree",
          ta_backend.allocations, ta_backend.released_chunks, ta_backend.trim.purged_bytes);
}

const struct ta_heap *treealloc_tree(void) {
  return &ta_backend.heap;
}

void ta_backend_start(void) {
  ta_backend.options = ta_options_read(NULL);
  ta_heap_init(&ta_backend.heap, (struct ta_node_source){calloc, free},
               (uintptr_t *)&caml_fl_merge);
  ta_arena_init(&ta_backend.arena, ta_arena_choose_base(), ta_backend.options.huge_pages != 0);
  if (ta_backend.options.stats != 0)
    atexit(print_stats);
}
