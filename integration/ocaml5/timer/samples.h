/* Samples the calling domain's allocation, by noting which code caused each major slice.
 *
 * The runtime starts a slice when young_ptr passes young_trigger, half-way down the minor heap. In
 * a loop that would be the same allocation each time, so the timer moves the trigger a little, at
 * random. The runtime also starts a slice when enough words have gone straight to the major heap,
 * and that gives a sample of those. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_SAMPLES_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_SAMPLES_H

/* Call at the end of a minor collection, and at the start of a slice, each after
 * ta_figures_publish. The first moves the trigger, and the second takes the sample. */
void ta_samples_after_minor(void);
void ta_samples_at_slice(void);

/* Call in a forked child, whose counts start from zero. */
void ta_samples_forget(void);

#endif
