/* Tracks which stub each thread is running, and checks when it calls the runtime and how it
 * returns.
 *
 * A stub is a C function outside the runtime that OCaml code calls as an external. The thunks of
 * integration/common/arch/thunks.h tell us as each call starts and returns. Only the [@@noalloc]
 * calls that hooks.h cannot redirect go unseen. calls.c also defines treealloc_checker_raise, which
 * native code's caml_raise calls in place of caml_raise_exception. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_CALLS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_CALLS_H

#include "alloc/block.h"
#include "integration/common/arch/machine.h"
#include "integration/common/arch/thunks.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/family.h"

#include <stdbool.h>
#include <stdint.h>

struct ta_stub_call {
  uint64_t number; /* its place among the calls of recent.h */
  uintptr_t function;
  /* The argument registers. We do not know the stub's arity, so some may hold any bits. */
  ta_word arguments[TA_ARGUMENT_REGISTERS];
  uintptr_t *return_slot;   /* where the return address was; it holds ta_stub_return meanwhile */
  uintptr_t return_address; /* the real one */
  uintptr_t ocaml_position; /* ta_ocaml_position as it started */
  const struct caml__roots_block *local_roots; /* those that were registered as it started */
  uint64_t young_blocks;                       /* ta_young_count as it started */
  uintptr_t caller;      /* where the OCaml code goes on afterwards; 0 in bytecode */
  uint64_t sightings;    /* its name in sightings.h, or 0 if it is not watched */
  uint64_t root_changes; /* ta_global_roots_changes as it started */
  uint32_t collection;   /* ta_history_latest as it started */
  bool noalloc;
  bool early;          /* it is one of its stub's first few calls, which get the slowest checks */
  bool watched;        /* its arguments and result are checked, which is too slow for every call */
  bool stores_watched; /* it is watched and no other domain runs, so barrier.h checks it too */
  bool heap_was_sound; /* a scan of the whole heap found no missing barrier as it started */
};

/* Whether the call at `caller` comes from outside the runtime. When a stub ends in a tail call, the
 * callee inherits the stub's return address, which is in our own code. */
static inline bool ta_is_outside_caller(uintptr_t caller) {
  return !ta_is_runtime_code(caller) || caller + 1 == (uintptr_t)ta_stub_return;
}

/* The call of the stub whose C code this thread is running, or NULL, as it is in a callback. */
const struct ta_stub_call *ta_stub_current(void);

/* That stub's address, or 0. */
uintptr_t ta_stub_function(void);

/* Whether the innermost stub that has not returned is watched, or there is none. */
bool ta_calls_are_watched(void);

/* The address of the innermost stub that has not returned and that started below `frame`, or at any
 * place if that is NULL; or 0. It reads nothing of the runtime's state. */
uintptr_t ta_stub_last_below(const void *frame);

/* Forgets the call whose return address is at `return_slot`, and returns the real address. */
uintptr_t ta_stub_abandon(const uintptr_t *return_slot);

/* For the wrapper of a function that allocates or may collect. Reports the call if it comes from a
 * finaliser, from a [@@noalloc] external, or without the runtime lock. Returns true if it is a
 * lawful call on behalf of the program's C code, and false for the runtime's own calls. */
bool ta_calls_enter_runtime(struct ta_entry entry);

#endif
