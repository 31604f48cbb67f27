/* The work of a copy. It marks the heap, which is quick, and writes the totals. If more is live
 * than in any snapshot before, it writes the sites too. Finding the roots costs more, so it first
 * waits a little: in a program that is growing, a larger snapshot will soon make this one needless.
 */
#ifndef TREEALLOC_TIMER_HEAP_SNAPSHOT_H
#define TREEALLOC_TIMER_HEAP_SNAPSHOT_H

#include "timer/heap/copy.h"

/* Returns false if a request is left unanswered. */
bool ta_snapshot_take(const struct ta_order *order);

#endif
