#include "integration/ocaml5/stock/count.h"

#include "alloc/options/options.h"

#include <stdio.h>
#include <stdlib.h>

static bool started, counting;
static _Atomic uint64_t allocations;

struct ta_world *treealloc_world(void) {
  return NULL;
}

static void print_stats(void) {
  fprintf(stderr, TA_STATS_FORMAT "\n", "stock", atomic_load(&allocations));
}

/* The first call comes while the process has one domain. */
struct caml_heap_state *treealloc_init_shared_heap(void) {
  if (!started) {
    started = true;
    counting = ta_options_read(NULL).stats != 0;
    if (counting)
      atexit(print_stats);
  }
  return caml_init_shared_heap();
}

value *treealloc_shared_try_alloc(struct caml_heap_state *heap, mlsize_t wosize, tag_t tag,
                                  reserved_t reserved) {
  if (counting)
    atomic_fetch_add_explicit(&allocations, 1, memory_order_relaxed);
  return caml_shared_try_alloc(heap, wosize, tag, reserved);
}
