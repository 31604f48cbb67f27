/* --with-alloc=stock: the runtime's own allocator, with a count of allocations for stats=1. */
#include "alloc/options/options.h"
#include "integration/ocaml4/runtime.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

TA_SHARED void treealloc_stock_set_allocation_policy(uintnat policy);
TA_SHARED void treealloc_stock_reset_and_switch_policy(intnat policy);

static bool counting;
static uint64_t allocations;
static header_t *(*policy_allocate)(mlsize_t wosize);

static header_t *count_allocation(mlsize_t wosize) {
  header_t *block = policy_allocate(wosize);
  allocations += block != NULL;
  return block;
}

static void print_stats(void) {
  fprintf(stderr, TA_STATS_FORMAT "\n", "stock", allocations);
}

/* Choosing a policy overwrites the runtime's pointers. */
static void interpose(void) {
  if (counting && caml_fl_p_allocate != count_allocation) {
    policy_allocate = caml_fl_p_allocate;
    caml_fl_p_allocate = count_allocation;
  }
}

void caml_set_allocation_policy(uintnat policy) {
  if (caml_heap_start == NULL && ta_options_read(NULL).stats != 0) {
    counting = true;
    atexit(print_stats);
  }
  treealloc_stock_set_allocation_policy(policy);
  interpose();
}

void caml_fl_reset_and_switch_policy(intnat policy) {
  treealloc_stock_reset_and_switch_policy(policy);
  interpose();
}
