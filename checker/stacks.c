#include "checker/stacks.h"

#include "checker/memory.h"

#include <string.h>

enum { CHAINS = 1 << 14 };

static struct entry {
  struct ta_trace trace;
  ta_stack next;
} * entries; /* stack s is entries[s - 1] */
static size_t count, capacity;
static ta_stack chains[CHAINS];

ta_stack ta_stack_store(const struct ta_trace *trace) {
  uint64_t hash = 0;
  for (size_t i = 0; i < trace->count; i++)
    hash = ta_hash_step(hash, trace->pcs[i]);
  ta_stack *chain = &chains[hash % CHAINS];
  for (ta_stack stack = *chain; stack != TA_NO_STACK; stack = entries[stack - 1].next) {
    const struct ta_trace *known = &entries[stack - 1].trace;
    if (known->count == trace->count &&
        memcmp(known->pcs, trace->pcs, trace->count * sizeof *trace->pcs) == 0)
      return stack;
  }
  if (count + 1 == 1 << TA_STACK_BITS)
    return TA_NO_STACK;
  entries = ta_make_room(entries, count, &capacity, sizeof *entries);
  entries[count++] = (struct entry){*trace, *chain};
  return *chain = (ta_stack)count;
}

struct ta_trace ta_stack_trace(ta_stack stack) {
  return stack == TA_NO_STACK || stack > count ? (struct ta_trace){0} : entries[stack - 1].trace;
}
