/* Turns a thread's stack into roots, each under the name of the function whose frame holds it. */
#ifndef TREEALLOC_INTEGRATION_COMMON_HEAP_STACKS_H
#define TREEALLOC_INTEGRATION_COMMON_HEAP_STACKS_H

#include "integration/common/heap/adapter.h"
#include "timer/heap/roots.h"

/* Call these for each frame, innermost first, and then for each of the values in it. `kind` is
 * TA_ROOT_FRAME or TA_ROOT_FIBER. */
void ta_stack_frame(uintptr_t frame, enum ta_root_kind kind);
void ta_stack_value(value field);

/* Does that for a stack of bytecode, which has no frames but for its return addresses. */
void ta_stack_bytecode(const value *low, const value *high, enum ta_root_kind kind);

/* End the stack. The first adds its roots, and those that its C stubs have registered. The second
 * only gives its innermost `most` frames. */
void ta_stack_add_roots(const struct caml__roots_block *locals);
size_t ta_stack_take_frames(uintptr_t *frames, size_t most);

/* The runtime's hook for roots shows other threads' stacks only to the runtime's own `scanner`.
 * This makes that function go to `replacement`, for good. */
void ta_stack_replace_scanner(uintptr_t scanner, uintptr_t replacement);

#endif
