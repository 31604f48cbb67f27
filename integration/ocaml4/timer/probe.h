/* Samples allocation in the minor heap, without changing when or how much the collector works.
 *
 * Compiled code allocates inline, and calls the runtime only when young_ptr passes young_trigger.
 * The runtime sets that half-way down the minor heap, to run a major slice, and then at its end, to
 * run a minor collection. Those two allocations are no fair sample: in a loop they are the same
 * ones each time.
 *
 * So the timer moves young_trigger to a random earlier point. When the program reaches it, the
 * runtime takes it for the half-way point and starts a major slice, which we call a probe. Our hook
 * at its start takes the sample, and makes the collector look idle so that the slice does nothing.
 * Our hook at its end restores the collector's state and the trigger. If the program replaces our
 * hooks while a probe is armed, the only effect is one real slice more. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_PROBE_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_PROBE_H

#include <stdbool.h>

/* Moves the trigger to the next sample's point, if that comes before the runtime's own. Call it
 * after a collection or a probe, and only if both slice hooks are ours. */
void ta_probe_arm(void);

/* Call at the start of a real minor collection or slice, which may come while a probe is armed.
 * These restore the trigger. The runtime has just used its value to decide whether to run a slice,
 * a minor collection or both, so they also correct that decision. The second may run the minor
 * collection that the runtime left out. */
void ta_probe_before_minor(void);
void ta_probe_before_slice(void);

/* Call at the start of a slice. Returns whether it is a probe. If so, the sample has been taken,
 * and the slice's end hook must call ta_probe_finish. */
bool ta_probe_start(void);
void ta_probe_finish(void);

/* Call at a collection that a young allocation has caused. If no probe has run for a long time, as
 * while the major collector is idle, takes that allocation as a sample. */
void ta_probe_fall_back(void);

/* Call in a forked child, which starts sampling afresh. */
void ta_probe_forget(void);

#endif
