#include "integration/ocaml4/tree/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct ta_state ta_state;

static void print_stats(void) {
  fprintf(stderr,
          "treealloc: allocator=tree allocations=%" PRIu64 " chunks_released=%" PRIu64
          " bytes_purged=%zu\n",
          ta_state.allocations, ta_state.chunks_released, ta_state.trim.purged_bytes);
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
