/* Makes a copy: a fork that the program cannot notice, and which takes one snapshot.
 *
 * The program's handlers for fork do not run, it gets no SIGCHLD, and its calls of wait do not see
 * the copy. The copy holds none of its descriptors, and is the first that the OOM killer takes. If
 * the heap is not as expected, only the copy crashes. */
#ifndef TREEALLOC_TIMER_HEAP_COPY_H
#define TREEALLOC_TIMER_HEAP_COPY_H

#include "timer/heap/control.h"
#include "timer/heap/host.h"
#include "timer/heap/process.h"

#include <sys/types.h>

struct ta_order {
  struct ta_control *control;
  const char *prefix; /* of the process's files, with the folder */
  pid_t pid;
  uint64_t number, at_ns;
  unsigned request; /* the value of `asked` that it answers, or 0 */
  bool is_at_exit;
  enum ta_stacks stacks;
  struct ta_resident resident;
};

/* Returns the copy's pid, which the caller must reap with __WCLONE, or -1 with errno set. The copy
 * exits with 0 if it has done its work. One thread at a time may call this. */
pid_t ta_copy_start(const struct ta_order *order);

#endif
