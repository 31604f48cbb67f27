/* What Linux knows about a process, read in the same way by the module and by the command. */
#ifndef TREEALLOC_TIMER_SYSTEM_H
#define TREEALLOC_TIMER_SYSTEM_H

#include "timer/record.h"

#include <time.h>

static inline uint64_t ta_timespec_ns(struct timespec time) {
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

/* The clock's reading, or 0 if it cannot be read. */
static inline uint64_t ta_clock_ns(clockid_t clock) {
  struct timespec time = {0, 0};
  clock_gettime(clock, &time);
  return ta_timespec_ns(time);
}

/* A number that identifies the calling process's PID namespace, or 0 if /proc is missing. Two pids
 * can be compared only if they are from the same namespace. */
uint64_t ta_pid_namespace(void);

/* Whether the calling thread is the only one in its process. False if /proc is missing. */
bool ta_is_only_thread(void);

/* A file's time of modification, or 0 if it does not exist. */
uint64_t ta_modified_ns(const char *path);

/* Reads `status_path`, a /proc/PID/status, into the figures of RSS in `head`. Changes nothing
 * if the file cannot be read. */
void ta_read_rss(struct ta_record_head *head, const char *status_path);

#endif
