/* Watches the major heap's allocator, which runs outside the hooks for large blocks. Every so many
 * words, at random, one call is timed and taken as a sample. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_WATCH_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_WATCH_H

#include "timer/record.h"

/* Round the program's own work. In between, the free list's pointer is the runtime's again. */
void ta_watch_program(void);
void ta_watch_stop(void);

/* Round a minor collection, which took `cpu_ns`. Only the policies that search a list are timed. */
void ta_watch_promotion(void);
void ta_watch_promotion_done(uint64_t cpu_ns);

/* At a slice: takes the allocation that asked for it as a sample, if we could not watch that. */
void ta_watch_fall_back(void);

enum ta_allocator ta_watch_allocator(uint64_t policy);

#endif
