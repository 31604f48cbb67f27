/* Call stacks, each stored once and named by a small number. For any thread. */
#ifndef TREEALLOC_CHECKER_STACKS_H
#define TREEALLOC_CHECKER_STACKS_H

#include <stddef.h>
#include <stdint.h>

enum { TA_TRACE_FRAMES = 24, TA_STACK_BITS = 20, TA_NO_STACK = 0 };

/* Innermost first. Each address lies within the call or the access, not after it. */
struct ta_trace {
  size_t count;
  uintptr_t pcs[TA_TRACE_FRAMES];
};

/* Below 2^TA_STACK_BITS, and given out in order of first appearance, so the same in every run. */
typedef uint32_t ta_stack;

/* The number of `trace`, which is stored if it is new. It is TA_NO_STACK once the numbers have
 * run out. */
ta_stack ta_stack_store(const struct ta_trace *trace);

/* Stores the stack that has `function` as its only frame. */
ta_stack ta_stack_of_function(uintptr_t function);

/* Empty for TA_NO_STACK. */
struct ta_trace ta_stack_trace(ta_stack stack);

static inline void ta_trace_add(struct ta_trace *trace, uintptr_t pc) {
  if (trace->count < TA_TRACE_FRAMES)
    trace->pcs[trace->count++] = pc;
}

static inline uint64_t ta_hash_step(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ hash >> 29;
}

#endif
