/* Runs a function on another stack. */
#ifndef TREEALLOC_INTEGRATION_COMMON_ARCH_STACK_H
#define TREEALLOC_INTEGRATION_COMMON_ARCH_STACK_H

/* Calls `work(argument)` on the stack that ends at `top`, a multiple of 16. Unlike after
 * swapcontext, a debugger or an unwinder finds the callers, on the stack that was left. */
void ta_call_on_stack(void *argument, void (*work)(void *argument), void *top);

#endif
