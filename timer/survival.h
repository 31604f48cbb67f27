/* Finds out which young blocks survive: those of which sites, and at what age.
 *
 * A minor collection leaves a zero in the header of each block that it promotes, and the block's
 * new address after it. Until the program allocates again, the emptied minor heap thus shows what
 * has survived. This module only reads it, and follows no pointer. A domain calls these for itself.
 */
#ifndef TREEALLOC_TIMER_SURVIVAL_H
#define TREEALLOC_TIMER_SURVIVAL_H

#include "timer/record.h"

/* Follows the block that will be allocated next, just below `top`. If it survives, `words` count as
 * promoted for `site`, which may be NULL. */
void ta_survival_follow(unsigned domain, struct ta_site *site, const void *top, uint64_t words);

/* Call as a minor collection starts. The blocks lie from `youngest` up to `end`, in a minor heap of
 * `capacity_words`. */
void ta_survival_before_minor(unsigned domain, const void *youngest, const void *end,
                              uint64_t capacity_words);

/* Call as it ends, before the minor heap is used again. */
void ta_survival_after_minor(unsigned domain);

/* Call in a forked child. */
void ta_survival_forget(void);

#endif
