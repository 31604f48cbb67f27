#include "integration/ocaml4/tree/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct ta_state ta_state;

static void print_stats(void) {
  fprintf(stderr, TA_STATS_FORMAT " released_chunks=%" PRIu64 " purged_bytes=%zu\n", "tree",
          ta_state.allocations, ta_state.released_chunks, ta_state.trim.purged_bytes);
}

const struct ta_heap *treealloc_tree(void) {
  return &ta_state.heap;
}

void ta_state_start(void) {
  ta_state.options = ta_options_read(NULL);
  ta_heap_init(&ta_state.heap, (struct ta_node_source){calloc, free}, (uintptr_t *)&caml_fl_merge);
  ta_arena_init(&ta_state.arena, ta_arena_choose_base(), ta_state.options.huge_pages != 0);
  if (ta_state.options.stats != 0)
    atexit(print_stats);
}
