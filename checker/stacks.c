#include "checker/stacks.h"

#include "checker/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { CHAINS = 1 << 14 };

/* Entries never move or change once they are in a chain, so only adding one needs the mutex. */
static struct entry {
  struct ta_trace trace;
  ta_stack next;
} * entries; /* stack s is entries[s] */
static _Atomic ta_stack count;
static _Atomic ta_stack chains[CHAINS];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static ta_stack find(ta_stack stack, const uintptr_t *pcs, size_t frames) {
  for (; stack != TA_NO_STACK; stack = entries[stack].next) {
    const struct ta_trace *known = &entries[stack].trace;
    if (known->count == frames && memcmp(known->pcs, pcs, frames * sizeof *pcs) == 0)
      break;
  }
  return stack;
}

static ta_stack store(const uintptr_t *pcs, size_t frames) {
  uint64_t hash = 0;
  for (size_t i = 0; i < frames; i++)
    hash = ta_hash_step(hash, pcs[i]);
  _Atomic ta_stack *chain = &chains[hash % CHAINS];
  ta_stack stack = find(*chain, pcs, frames);
  if (stack != TA_NO_STACK)
    return stack;
  pthread_mutex_lock(&mutex);
  if (entries == NULL)
    entries = ta_pages(sizeof *entries << TA_STACK_BITS);
  stack = find(*chain, pcs, frames);
  if (stack == TA_NO_STACK && count + 1 < 1 << TA_STACK_BITS) {
    stack = count + 1;
    entries[stack].trace.count = frames;
    memcpy(entries[stack].trace.pcs, pcs, frames * sizeof *pcs);
    entries[stack].next = *chain;
    *chain = count = stack;
  }
  pthread_mutex_unlock(&mutex);
  return stack;
}

ta_stack ta_stack_store(const struct ta_trace *trace) {
  return store(trace->pcs, trace->count);
}

ta_stack ta_stack_of_function(uintptr_t function) {
  return store(&function, 1);
}

struct ta_trace ta_stack_trace(ta_stack stack) {
  return stack == TA_NO_STACK || stack > count ? (struct ta_trace){0} : entries[stack].trace;
}
