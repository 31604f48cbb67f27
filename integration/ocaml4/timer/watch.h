/* Samples and times the major heap's allocator. A large block goes straight to the major heap, and
 * no hook is called for that. So this module puts a wrapper in caml_fl_p_allocate, or sets the
 * linked tree's hook. At random distances in words, it times one call and takes it as a sample. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_WATCH_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_WATCH_H

#include "timer/record.h"

/* Call the first when the program resumes, and the second when the collector starts. The second
 * takes the wrapper out, so that the collector runs at full speed. */
void ta_watch_program(void);
void ta_watch_stop(void);

/* Call before and after a minor collection, which took `cpu_ns`. They estimate how much of that was
 * spent searching the free list, but only under next-fit and first-fit, where it can be much. */
void ta_watch_promotion(void);
void ta_watch_promotion_done(uint64_t cpu_ns);

/* Call as a collection starts. Before the first one the wrapper cannot be in place, so if direct
 * allocation has caused that one, the calling code is taken as a sample for all of it. */
void ta_watch_fall_back(void);

/* The allocator in use if the runtime's allocation_policy is `policy`. The tree overrides any. */
enum ta_allocator ta_watch_allocator(uint64_t policy);

#endif
