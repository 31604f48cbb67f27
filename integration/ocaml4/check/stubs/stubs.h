/* The checker's view of C stubs: their calls, and the rules of the OCaml manual that they keep. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECK_STUBS_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECK_STUBS_H

#include "integration/ocaml4/check/check.h"
#include "integration/ocaml4/check/machine.h"

/* calls.c and thunks.S. Every call from OCaml to C code outside the runtime is seen as it starts
 * and as it returns, but for a [@@noalloc] external in native code. */

struct ta_stub_call {
  uint64_t number;
  uintptr_t function;
  /* Some of these may be whatever was in the registers. */
  ta_word arguments[TA_ARGUMENT_REGISTERS];
  uintptr_t *return_slot;
  uintptr_t return_address;
  uintptr_t ocaml_position; /* the top of OCaml's stack during the call */
  const struct caml__roots_block *local_roots;
  uint64_t young_blocks; /* how many had been recorded when it started */
  bool watched;          /* it gets the costlier checks */
};

/* Where a stub returns to, instead of its caller. */
void ta_stub_return(void);

/* The stub whose C code this thread is running, or NULL; and its function, or 0. */
const struct ta_stub_call *ta_stub_current(void);
uintptr_t ta_stub_function(void);

/* Checks that the runtime's function `name`, which allocates or may collect, may be called now, and
 * says whether the call is on behalf of the program's C code. */
bool ta_calls_enter_runtime(const char *name, uintptr_t caller);

/* Checks that no local roots are left in frames that have returned. */
void ta_calls_check_roots(void);

/* barrier.c: stores that went round the write barrier. */

void ta_barrier_stub_starts(const struct ta_stub_call *call);
void ta_barrier_stub_returns(const struct ta_stub_call *call, ta_word result);

/* Tells of a store that went through the barrier. */
void ta_barrier_saw_store(const ta_word *field, ta_word word);

/* Ends the watch on the current stub's arguments, before other code can change them. */
void ta_barrier_settle(void);

void ta_barrier_before_minor(void);
void ta_barrier_after_minor(void);

/* Checks a field of an old block that points into the minor heap's area. */
void ta_barrier_check_field(const ta_word *block, const ta_word *field, uintptr_t suspect);

/* The stub that overwrote a pointer to `block`, which marking missed although `holder` points to
 * it. Failing that, the latest that was given either, or the latest that overwrote any pointer, or
 * 0. */
uintptr_t ta_barrier_who_dropped(const ta_word *block, const ta_word *holder);

/* lock.c: the heap is protected while a stub has released the runtime and no thread is in it. */

void ta_lock_start(void);
bool ta_lock_is_held(void);

/* Whether Caml_state describes this thread, even if it has released the lock. */
bool ta_lock_is_only_ours(void);

bool ta_lock_hides(const void *address);

/* Lifts that protection, and says whether there was any. */
bool ta_lock_expose_heap(void);

/* stress.c */

/* Under --stress, perhaps collects. The stock runtime must be able to collect at this point. */
void ta_stress(ta_stack site);

#endif
