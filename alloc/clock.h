/* Reading a clock. */
#ifndef TREEALLOC_ALLOC_CLOCK_H
#define TREEALLOC_ALLOC_CLOCK_H

#include <stdint.h>
#include <time.h>

/* CLOCK_MONOTONIC needs no system call. */
static inline uint64_t ta_clock_read_ns(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

#endif
