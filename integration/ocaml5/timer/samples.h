/* Samples allocation at major slices, for the calling domain.
 *
 * The runtime starts a slice when half of the minor heap is used, and in a loop that is the same
 * allocation each time. So we move the trigger a little, at random.
 * The runtime also starts one when enough has gone straight to the major heap. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_SAMPLES_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_SAMPLES_H

/* These two need the domain's figures to be published. */
void ta_samples_after_minor(void);
void ta_samples_at_slice(void);

/* For a forked child. */
void ta_samples_forget(void);

#endif
