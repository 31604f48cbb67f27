/* --with-alloc=stock: the runtime's own allocator, with a count of allocations for stats=1. */
#include "integration/ocaml4/adopt/takeover.h"
#include "integration/ocaml4/runtime.h"

static uint64_t allocations;
static header_t *(*policy_allocate)(mlsize_t wosize);

static header_t *allocate(mlsize_t wosize) {
  header_t *const block = policy_allocate(wosize);
  allocations += block != NULL;
  return block;
}

void ta_takeover_begin(void) {
  policy_allocate = caml_fl_p_allocate;
  caml_fl_p_allocate = allocate;
}

void ta_takeover_resume(void) {
  if (!ta_takeover_holds())
    ta_takeover_begin();
}

bool ta_takeover_holds(void) {
  return caml_fl_p_allocate == allocate;
}

const char *ta_takeover_allocator(void) {
  return "stock";
}

uint64_t ta_takeover_allocations(void) {
  return allocations;
}
