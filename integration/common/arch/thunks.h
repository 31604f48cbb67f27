/* Thunks: the pieces of assembly through which OCaml code enters a stub and returns from it.
 *
 * On the way in, a thunk saves the argument registers, calls ta_stub_starts, restores them and
 * jumps to the stub. ta_stub_starts replaces the stub's return address with ta_stub_return, which
 * calls ta_stub_returns on the way out. No frame is added, so arguments on the stack stay in place,
 * and an OCaml exception, which simply cuts the stack, needs no care.
 *
 * The assembly wraps caml_c_call and caml_c_call_stack_args, which native code uses for ordinary
 * externals. Any other call needs a thunk of its own, from ta_thunk_for.
 *
 * A `target` is how a thunk names its stub: the function's address and, for a [@@noalloc] call, the
 * thunk's number in the unused top bits. */
#ifndef TREEALLOC_INTEGRATION_COMMON_ARCH_THUNKS_H
#define TREEALLOC_INTEGRATION_COMMON_ARCH_THUNKS_H

#include "alloc/block.h"
#include "checker/history.h"
#include "integration/common/family.h"

#include <stdbool.h>
#include <stdint.h>
#include <unwind.h>

/* The address of a thunk that stands in for `function`, or 0, with a warning, if all are taken.
 * Call it only while a single thread runs. */
uintptr_t ta_thunk_for(uintptr_t function, bool noalloc);

/* The stub's address. It differs from `target` exactly if the call is [@@noalloc]. */
static inline uintptr_t ta_function_of(uintptr_t target) {
  return target % (UINT64_C(1) << TA_ADDRESS_LOG);
}

/* Lets the next 63 calls of a [@@noalloc] target go straight to the stub, unseen. That keeps a hot
 * loop round a tiny stub from becoming very slow. */
void ta_thunk_relax(uintptr_t target);

/* Where a stub returns to, instead of its caller. It is never called. */
void ta_stub_return(void);

/* The thunks call these two, which stubs/calls.c defines.
 *
 * ta_stub_starts gets the argument registers, the place of the stub's return address, and the
 * register in which native code keeps young_ptr. It returns the function to run. ta_stub_returns
 * gets the saved result register, which it may change, and the same place. It returns the real
 * return address. */
uintptr_t ta_stub_starts(uintptr_t target, const ta_word *arguments, uintptr_t *return_slot,
                         value *young_ptr);
uintptr_t ta_stub_returns(ta_word *result, uintptr_t *return_slot);

/* A C++ exception that leaves a stub finds ta_stub_return where the caller should be. The unwinder
 * then calls ta_stub_unwinds, that code's personality routine. It may send the exception to
 * ta_stub_rethrow, which passes it and the place of the return address to ta_stub_throws_on.
 * stubs/exits.c defines the two that are not assembly. */
_Unwind_Reason_Code ta_stub_unwinds(int version, _Unwind_Action actions,
                                    _Unwind_Exception_Class language,
                                    struct _Unwind_Exception *exception,
                                    struct _Unwind_Context *frame);
void ta_stub_rethrow(void);
_Noreturn void ta_stub_throws_on(struct _Unwind_Exception *exception, uintptr_t *return_slot);

#endif
