/* The checker's view of C stubs: their calls, and the rules of the OCaml manual that they keep. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_STUBS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_STUBS_H

#include "integration/common/arch/x86_64/machine.h"
#include "integration/common/checker/code.h"

/* calls.c and thunks.S. Every call from OCaml to C code outside the runtime is seen as it starts
 * and as it returns, but for the [@@noalloc] calls that hooks.c cannot reach. */

struct ta_stub_call {
  uint64_t number; /* among the recent calls */
  uintptr_t function;
  /* Some of these may be whatever was in the registers. */
  ta_word arguments[TA_ARGUMENT_REGISTERS];
  uintptr_t *return_slot;
  uintptr_t return_address;
  uintptr_t ocaml_position; /* see ta_ocaml_position */
  const struct caml__roots_block *local_roots;
  uint64_t young_blocks; /* how many had been recorded when it started */
  bool noalloc;
  bool watched;        /* it gets the costlier checks */
  bool stores_watched; /* those of the barrier too, which need the other domains to be gone */
  bool heap_was_sound; /* a scan of the whole heap found no missing barrier as it started */
};

/* Where a stub returns to, instead of its caller. */
void ta_stub_return(void);

/* Whether a call comes from outside the runtime. After a tail call from a stub, its return address
 * is ours. */
static inline bool ta_is_outside_caller(uintptr_t caller) {
  return !ta_is_runtime_code(caller) || caller + 1 == (uintptr_t)ta_stub_return;
}

/* The stub whose C code this thread is running, or NULL; and its function, or 0. */
const struct ta_stub_call *ta_stub_current(void);
uintptr_t ta_stub_function(void);

/* Checks that the runtime's function, which allocates or may collect, may be called now, and says
 * whether the call is on behalf of the program's C code. */
bool ta_calls_enter_runtime(struct ta_entry entry);

/* hooks.c: sends the calls that avoid caml_c_call through thunks.S too. */

/* The target that a thunk gives for a [@@noalloc] call has the thunk's number, from 1, on top. */
static inline uintptr_t ta_function_of(uintptr_t target) {
  return target % (UINT64_C(1) << TA_ADDRESS_LOG);
}

/* Lets that target's next few dozen calls go straight on, as a hot loop needs. */
void ta_hook_relax(uintptr_t target);

void ta_hook_noalloc_calls(void);

/* Bytecode calls stubs through a table, which is complete when the interpreter starts. */
void ta_hook_primitives(void);

/* recent.c: the latest calls of all domains, for blame after the event. */

/* Tell of a call as it starts and as it returns. It is `cleared` if its arguments have been checked
 * for missing barriers. */
void ta_recent_add(struct ta_stub_call *call);
void ta_recent_end(const struct ta_stub_call *call, ta_word result, bool cleared);

/* The latest function that was given both values, or 0. Those that were cleared count only if
 * `even_cleared`. */
uintptr_t ta_recent_given(ta_word one, ta_word other, bool even_cleared);

/* The latest function that returned `word`, or 0. */
uintptr_t ta_recent_returned(ta_word word);

/* roots.c: local roots. */

/* Checks that none are left in frames that have returned, which are those below `frame`. */
void ta_roots_check_left(const void *frame);

/* Checks what the current stub keeps in them. */
void ta_roots_check_contents(void);

/* remembered.c: the runtime's remembered sets are lists, and this is a hash set of them. It is for
 * a domain that is alone, or for the last to stop for a minor collection. */

/* Each domain that stops for one offers its own, and the last forgets them all afterwards. */
void ta_remembered_offer(void);
void ta_remembered_forget(void);

bool ta_is_remembered(const ta_word *field);

/* barrier.c: stores that went round the write barrier. */

void ta_barrier_stub_starts(struct ta_stub_call *call);
void ta_barrier_stub_returns(const struct ta_stub_call *call, ta_word result);

/* The first is for when all domains have stopped, and the second for each as it goes on. */
void ta_barrier_before_minor(void);
void ta_barrier_after_minor(void);

/* Checks a field of an old block that points into the minor heap's area. */
void ta_barrier_check_field(const ta_word *block, const ta_word *field, uintptr_t suspect);

/* watch.c: pointers that a stub overwrites in the old blocks that it was given. */

/* Drops any watch that an exception has left, and starts one unless `call` is NULL. */
void ta_watch_start(const struct ta_stub_call *call);

/* Tells of a store that went through the barrier. */
void ta_barrier_saw_store(const ta_word *field, ta_word word);

/* Ends the watch, before other code can change those blocks. */
void ta_barrier_settle(void);

/* The stub that overwrote a pointer to `block`, which marking missed although `holder` points to
 * it. Failing that, the latest that was given either, or the latest that overwrote any pointer, or
 * 0. */
uintptr_t ta_barrier_who_dropped(const ta_word *block, const ta_word *holder);

/* neighbours.c: the watch's part in the minor heap. Valgrind is muted. */

void ta_neighbours_note(const struct ta_stub_call *call);
void ta_neighbours_compare(uintptr_t function);

/* lock.c: the heap is protected while a stub has released the runtime and no thread is in it. */

void ta_lock_start(void);
bool ta_lock_is_held(void);

/* Tells that this thread has taken the lock, perhaps by a way that avoids the hooks. */
void ta_lock_taken(void);

/* Whether ta_domain_state describes this thread, even if it has released the lock. */
bool ta_lock_is_only_ours(void);

bool ta_lock_is_released_by_stub(void);

/* Reports a call of the runtime's function `name` if it is. */
void ta_lock_require(const char *name);

/* Tells that the latest EFAULT was not about the heap. */
void ta_lock_excuse_efault(void);

bool ta_lock_hides(const void *address);

/* Lifts that protection, and says whether there was any. */
bool ta_lock_expose_heap(void);

/* stress.c */

/* Under --stress, perhaps collects. The stock runtime must be able to collect at this point. */
void ta_stress(ta_stack site);

/* For a function that allocates or collects by ways that we do not see: checks the call, and makes
 * it a place for --stress. Its `count` values are kept up to date. */
void ta_may_collect(struct ta_entry entry, value *values, size_t count);

/* callbacks.c */

/* Checks and makes a callback, and returns what caml_callbackN_exn would. */
value ta_callback(struct ta_entry entry, value closure, int count, const value *arguments);

#endif
