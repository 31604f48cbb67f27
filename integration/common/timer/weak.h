/* Watches weak arrays and ephemerons: how many keys they have, and whether look-ups keep those
 * alive.
 *
 * To fetch a key while a cycle is marking is to mark it, dead or not. So a few keys are picked as
 * marking starts. One that is found marked at the start of a slice, and was not at the end of the
 * last, has been marked by the program and not by the collector. A domain calls these for itself.
 */
#ifndef TREEALLOC_INTEGRATION_COMMON_TIMER_WEAK_H
#define TREEALLOC_INTEGRATION_COMMON_TIMER_WEAK_H

#include <stdint.h>

/* Call as a cycle marks its roots. `cycle` is what ta_host_marking_cycle will say during it. */
void ta_weak_marking_starts(uint64_t cycle);

void ta_weak_slice_begins(void);
void ta_weak_slice_ends(void);

#endif
