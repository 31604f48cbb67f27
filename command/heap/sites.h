/* Who allocated what is live, from a snapshot's samples. */
#ifndef TREEALLOC_COMMAND_HEAP_SITES_H
#define TREEALLOC_COMMAND_HEAP_SITES_H

#include "command/heap/snapshot.h"

/* Gives each of the snapshot's stacks its `places`, its `blamed` place and its `live_bytes`. The
 * samples are scaled so that they add up to what the snapshot has counted. Call it first. */
void ta_sites_weigh(json_t *snapshot);

/* Sets the keys `sites`, `stacks`, `frames` and `undeclared` of a report. A stack's `root` must
 * have been set if it is known. */
void ta_sites_report(json_t *report, const json_t *snapshot);

/* The report's `timeline`: the points of `latest`, and one for the moment of `report`. */
json_t *ta_sites_timeline(const json_t *latest, const json_t *report);

#endif
