/* Samples the minor heap, in which compiled code allocates without calling the runtime.
 *
 * The runtime has a trigger for Gc.Memprof: an allocation that passes it calls the profiler. We
 * share that trigger. It holds the profiler's next point or ours, whichever comes first. */
#ifndef TREEALLOC_INTEGRATION_COMMON_HEAP_YOUNG_H
#define TREEALLOC_INTEGRATION_COMMON_HEAP_YOUNG_H

#include "integration/common/heap/adapter.h"

/* One domain's state. It starts all zero. */
struct ta_young {
  struct ta_sampler sampler;
  value *point; /* the first allocation to go below it is sampled; NULL for none in this heap */
  uint64_t period_words, sampled_words;
  value *theirs, *installed; /* the profiler's own trigger, and what we put in its place */
};

/* The minor heap, which fills downwards from `*next` to `start`. */
struct ta_minor_heap {
  value *start, **next, **trigger;
};

/* Call before the runtime reads the trigger. `is_renewed` says that the runtime has just set it,
 * because the minor heap is empty or an allocation was not to be sampled. */
void ta_young_arm(struct ta_young *young, struct ta_minor_heap heap, bool is_renewed);

/* An allocation that has passed the trigger, as the runtime describes it to the profiler. Compiled
 * code makes `count` blocks in one step, whose sizes are in `lengths` unless that is NULL. */
struct ta_allocation {
  uintnat wosize;
  int is_from_ocaml, count;
  unsigned char *lengths;
};

/* Calls `profile` if the profiler's point was passed, samples if ours was, and moves the trigger.
 * The caller must then have the runtime read it. */
void ta_young_passed(struct ta_young *young, struct ta_minor_heap heap,
                     struct ta_allocation allocation,
                     void (*profile)(uintnat wosize, int is_from_ocaml, int count,
                                     unsigned char *lengths));

#endif
