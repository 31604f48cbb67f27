/* What Linux says of the calling process and of the machine, read without stdio or malloc. */
#ifndef TREEALLOC_TIMER_HEAP_PROCESS_H
#define TREEALLOC_TIMER_HEAP_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

/* Both are 0 if /proc is missing. */
struct ta_resident {
  uint64_t bytes, file_bytes;
};

struct ta_resident ta_process_resident(void);

/* How much of a range of addresses is resident. */
uint64_t ta_process_resident_part(const void *start, const void *end);

/* The memory that is left, on the machine and under the limit of the process's cgroup. */
uint64_t ta_process_room_bytes(void);

/* Whether every other thread is asleep in the kernel. */
bool ta_process_is_asleep(void);

/* Whether ta_process_leave_files works on a table of descriptors that others share. */
bool ta_process_can_leave_files(void);

/* Gives the calling thread an empty table of descriptors of its own. */
void ta_process_leave_files(void);

#endif
