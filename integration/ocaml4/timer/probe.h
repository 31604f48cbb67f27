/* Samples young allocation, without changing when or how much the collector works.
 *
 * The allocation that fills the minor heap is no fair sample: in a loop it is the same one each
 * time. But the runtime stops at a trigger, first half-way for a major slice and then at the end.
 * We move that trigger to random earlier points, where the runtime takes it for a slice's. The
 * slice that such a probe starts is made to do nothing, and the trigger goes back. Should we lose
 * our hooks, there is one slice more. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_PROBE_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_PROBE_H

#include <stdbool.h>

/* At the end of a collection or of a probe, if both slice hooks are ours alone. */
void ta_probe_arm(void);

/* At the start of true work. The runtime reads from its trigger whether a collection that was asked
 * for brings the other kind too, so these put right what ours has made it choose. The second may
 * run the minor collection that the runtime would have run a moment before. */
void ta_probe_before_minor(void);
void ta_probe_before_slice(void);

/* At the start of a slice: whether it is a probe. If so, takes the sample, and the slice's end hook
 * must call ta_probe_finish. */
bool ta_probe_start(void);
void ta_probe_finish(void);

/* At a collection that a young allocation has caused: takes it as a sample if there is no other. */
void ta_probe_fall_back(void);

void ta_probe_forget(void);

#endif
