/* One of the runtime's hooks, with whatever was there before us.
 *
 * A program may set the hook later. If it calls ours in turn, all is well. If not, we leave it be,
 * because chaining again could make a loop, and report that we no longer see everything. */
#ifndef TREEALLOC_TIMER_CHAIN_H
#define TREEALLOC_TIMER_CHAIN_H

#include <stdbool.h>
#include <stddef.h>

typedef void (*ta_hook)(void);

struct ta_chain {
  volatile ta_hook *place;
  ta_hook ours, previous;
  ta_hook caller; /* what was in place when ours was last called */
};

static inline void ta_chain_install(struct ta_chain *chain, volatile void *place, ta_hook ours) {
  *chain = (struct ta_chain){place, ours, *(volatile ta_hook *)place, ours};
  *chain->place = ours;
}

/* Our hook says that it was called. */
static inline void ta_chain_called(struct ta_chain *chain) {
  const ta_hook current = *chain->place;
  if (chain->caller != current)
    chain->caller = current;
}

static inline void ta_chain_forward(const struct ta_chain *chain) {
  if (chain->previous != NULL)
    chain->previous();
}

/* Whether what is in place is ours, or has been seen to call ours. */
static inline bool ta_chain_holds(const struct ta_chain *chain) {
  const ta_hook current = *chain->place;
  return current == chain->ours || current == chain->caller;
}

#endif
