/* Has a process take its snapshots: when margins.h calls for one, for each request of `treealloc
 * heap --pid`, and at exit.
 *
 * A snapshot that is due is taken by the program at its next safe point. A program that is blocked
 * in a system call comes to none, and a signal would interrupt that call. So a thread of ours, the
 * *listener*, waits for requests, and takes the snapshot itself if the program is asleep. */
#ifndef TREEALLOC_TIMER_HEAP_SCHEDULE_H
#define TREEALLOC_TIMER_HEAP_SCHEDULE_H

#include "timer/heap/host.h"

/* Makes the process's control file in `folder`, and starts the listener. Returns false, with errno
 * set, if there can be no such file. */
bool ta_schedule_start(const char *folder);

/* A forked child calls the first at once. It gets a file and a listener of its own only when it
 * calls the second, because most children soon call exec. */
void ta_schedule_after_fork(void);
void ta_schedule_wake(void);

/* The time since the process started. */
uint64_t ta_schedule_age_ns(void);

/* News from the samples. `tracked_bytes` is all that is not known to be dead, and `live_bytes` is
 * what a major cycle has found alive. */
void ta_schedule_grown(uint64_t tracked_bytes, uint64_t added_bytes);
void ta_schedule_marked(uint64_t tracked_bytes, uint64_t live_bytes);

bool ta_schedule_is_due(void);

/* Takes the snapshot that is due, if any. Every domain must be at a safe point. */
void ta_schedule_serve(void);

/* Takes the last snapshot. */
void ta_schedule_exit(enum ta_stacks stacks);

#endif
