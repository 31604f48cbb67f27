/* The decoy: a small dead block in the minor heap, which lets the timer see an explicit collection
 * start.
 *
 * Gc.major, Gc.full_major and Gc.compact call no hook as they start. They do first empty the minor
 * heap, and that calls the hooks of a minor collection, but only if the minor heap holds something.
 * If it held nothing, the timer could not tell where the program's time ended and the collector's
 * began. So whenever a collection leaves the minor heap empty, and the program is not about to
 * allocate, the timer puts the decoy there.
 *
 * The decoy's words, and a minor collection that finds nothing else, are taken out of the runtime's
 * counts, so Gc.stat does not change. If the program replaces our hooks, a decoy that is left
 * behind is ordinary garbage. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_DECOY_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_DECOY_H

#include <stdbool.h>

/* Call when the program is about to go on, after a minor collection or else after a major slice.
 * Plants the decoy if the minor heap is empty and it is safe to. */
void ta_decoy_plant(bool after_minor);

/* Call at the start of a hook. If the decoy is still all that the minor heap holds, removes it and
 * returns true. */
bool ta_decoy_lift(void);

#endif
