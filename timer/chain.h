/* Installs a function in one of the runtime's hooks, such as caml_minor_gc_begin_hook, and keeps
 * the function that was there, so that it is still called.
 *
 * The program may set the same hook later. If its function calls ours in turn, nothing is lost. If
 * it does not, we do not install ours again: a function that did save ours would then be called in
 * a loop. Instead, ta_chain_holds lets the timer report that its figures are incomplete. */
#ifndef TREEALLOC_TIMER_CHAIN_H
#define TREEALLOC_TIMER_CHAIN_H

#include <stdbool.h>
#include <stddef.h>

typedef void (*ta_hook)(void);

struct ta_chain {
  volatile ta_hook *place; /* the runtime's variable */
  ta_hook ours, previous;
  ta_hook caller; /* what `place` held when ours was last called */
};

static inline void ta_chain_install(struct ta_chain *chain, volatile void *place, ta_hook ours) {
  *chain = (struct ta_chain){place, ours, *(volatile ta_hook *)place, ours};
  *chain->place = ours;
}

/* Call first in our hook. Whatever function is installed now has just shown that it calls ours. */
static inline void ta_chain_called(struct ta_chain *chain) {
  const ta_hook current = *chain->place;
  if (chain->caller != current)
    chain->caller = current;
}

/* Calls the function that was installed before ours, if there was one. */
static inline void ta_chain_forward(const struct ta_chain *chain) {
  if (chain->previous != NULL)
    chain->previous();
}

/* Whether the runtime's calls still reach us: the installed function is ours, or has been seen to
 * call ours. */
static inline bool ta_chain_holds(const struct ta_chain *chain) {
  const ta_hook current = *chain->place;
  return current == chain->ours || current == chain->caller;
}

#endif
