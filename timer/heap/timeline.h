/* Live data over time, by site, in a fixed amount of memory. Here a site is the innermost few
 * frames of a sample. The caller holds the lock of the samples. */
#ifndef TREEALLOC_TIMER_HEAP_TIMELINE_H
#define TREEALLOC_TIMER_HEAP_TIMELINE_H

#include <stddef.h>
#include <stdint.h>

/* The number of a stack's site. It is 0, which has no frames, when the table of sites is full. */
uint32_t ta_timeline_site(const uintptr_t *frames, size_t depth);

/* As a major cycle ends: counts what has survived it and the one before, and then makes a point of
 * that, at the time when the one before ended. */
void ta_timeline_count(uint32_t site, uint64_t bytes);
void ta_timeline_end_cycle(uint64_t at_ns);

/* In a copy: writes the points and their sites. */
void ta_timeline_write(void);

#endif
