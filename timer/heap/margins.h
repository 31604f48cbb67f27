/* Says when a process has grown enough for another snapshot.
 *
 * The moment when most is live is known only afterwards, so a snapshot is due whenever the heap may
 * have passed its record by a good margin. The margins make their number logarithmic in the heap's
 * size. Narrower ones apply for as long as the snapshots have cost the program little.
 *
 * `most_bytes` is the most that any snapshot has found live, and `age_ns` the process's age. */
#ifndef TREEALLOC_TIMER_HEAP_MARGINS_H
#define TREEALLOC_TIMER_HEAP_MARGINS_H

#include <stdbool.h>
#include <stdint.h>

/* These two take the news of ta_schedule_grown and ta_schedule_marked, and say if one is due. */
bool ta_margins_grown(uint64_t tracked_bytes, uint64_t added_bytes, uint64_t age_ns);
bool ta_margins_marked(uint64_t tracked_bytes, uint64_t live_bytes, uint64_t most_bytes,
                       uint64_t age_ns);

/* The listener asks these at each tick: whether the RSS calls for one, and whether there is time
 * for one that no margin has called for. */
bool ta_margins_pass_resident(uint64_t resident_bytes);
bool ta_margins_at_leisure(uint64_t resident_bytes, uint64_t most_bytes, uint64_t age_ns);

/* Call when a snapshot has been started. */
void ta_margins_taken(uint64_t resident_bytes, uint64_t age_ns);

/* Call in a forked child, whose records then start from what it has. */
void ta_margins_after_fork(void);

/* Whether this is a forked child that has hardly grown, and would only repeat its parent's story.
 */
bool ta_margins_is_like_parent(void);

#endif
