/* Call stacks for reports. C frames come from libgcc's unwinder. It stops at the first OCaml frame,
 * and the rest come from the runtime's frame tables. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_TRACE_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_TRACE_H

#include "checker/stacks.h"

#include <stdbool.h>
#include <stdint.h>
#include <unwind.h>

/* Loads the unwinder, or warns that it cannot. Call it once, before the others. */
void ta_trace_start(void);

/* The start of the function that holds `pc`, according to the unwind tables, or 0. */
uintptr_t ta_trace_function_start(uintptr_t pc);

/* Whether both addresses are known to be in the same function. */
bool ta_trace_is_one_function(uintptr_t one, uintptr_t other);

/* An address in the running C function whose stack frame holds `address`, or 0. */
uintptr_t ta_trace_owner_of(const void *address);

/* This thread's stack, as a report shows it; and only its innermost C frames. */
struct ta_trace ta_trace_here(void);
struct ta_trace ta_trace_c_frames(void);

/* The two halves of ta_trace_here, for a stack that comes from a signal or from Valgrind's log.
 *
 * ta_trace_unwind collects the C frames up to the first OCaml frame. It starts at the frame whose
 * program counter is `from`, or at its own if that is 0. ta_trace_mend drops the checker's internal
 * frames from such a trace, and adds the OCaml callers. */
void ta_trace_unwind(struct ta_trace *trace, uintptr_t from);
struct ta_trace ta_trace_mend(const struct ta_trace *raw);

/* For a personality routine, and only if ta_trace_can_throw. ta_trace_resume_at has `frame` go on
 * at `pc` with the exception. ta_trace_throw throws it again, and returns if nothing catches it. */
bool ta_trace_can_throw(void);
void ta_trace_resume_at(struct _Unwind_Context *frame, uintptr_t pc,
                        struct _Unwind_Exception *exception);
void ta_trace_throw(struct _Unwind_Exception *exception);

#endif
