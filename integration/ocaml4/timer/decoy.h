/* Makes the start of an explicit collection visible.
 *
 * Gc.major, Gc.full_major and Gc.compact call no hook as they start, but they first empty the minor
 * heap, which does, unless it is empty already. So when a collection leaves it empty, and no
 * allocation is waiting, we put a small dead block there. The runtime's counts leave out both the
 * block and a collection that finds nothing else. Should we lose our hooks, it is mere garbage. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_DECOY_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_DECOY_H

#include <stdbool.h>

/* At the end of a minor collection or of a slice. */
void ta_decoy_plant(bool after_minor);

/* At the start of any hook. Takes the block back if it is alone, and returns whether it was. */
bool ta_decoy_lift(void);

#endif
