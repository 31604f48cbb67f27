/* --with-alloc=stock: the runtime's own allocator, with a count of allocations for stats=1. */
#include "integration/ocaml4/adopt/takeover.h"
#include "integration/ocaml4/runtime.h"

static uint64_t allocations;
static header_t *(*policy_allocate)(mlsize_t wosize);
static void (*policy_make_free_blocks)(value *start, mlsize_t words, int do_merge, int colour);

static header_t *allocate(mlsize_t wosize) {
  header_t *const block = policy_allocate(wosize);
  allocations += block != NULL;
  return block;
}

/* This wrapper adds nothing. It exists so that ta_takeover_holds can tell whether our pointers are
 * still set. caml_fl_p_allocate cannot tell: the timer wraps it too, and if we took that for a
 * reset and wrapped it again, the two wrappers would call each other for ever. */
static void make_free_blocks(value *start, mlsize_t words, int do_merge, int colour) {
  policy_make_free_blocks(start, words, do_merge, colour);
}

/* The stock build leaves marking to the runtime. */
void ta_takeover_slices(bool brisk_marking) {
  (void)brisk_marking;
}

void ta_takeover_begin(void) {
  policy_make_free_blocks = caml_fl_p_make_free_blocks;
  caml_fl_p_make_free_blocks = make_free_blocks;
  policy_allocate = caml_fl_p_allocate;
  caml_fl_p_allocate = allocate;
}

void ta_takeover_resume(void) {
  ta_takeover_begin();
}

bool ta_takeover_holds(void) {
  return caml_fl_p_make_free_blocks == make_free_blocks;
}

const char *ta_takeover_allocator(void) {
  return "stock";
}

uint64_t ta_takeover_allocations(void) {
  return allocations;
}
