/* What a process under `treealloc heap`, its copies and the command agree on.
 *
 * A snapshot is taken by a *copy*: a fork of the process, which examines its own frozen heap while
 * the program goes on. Each process has these files in the command's folder, under one prefix:
 *
 *   PREFIX.control  a struct ta_control, which all three map
 *   PREFIX.last     the totals of the latest snapshot, and the timeline up to it
 *   PREFIX.sites    the snapshot in which most was live, without its roots
 *   PREFIX.roots    the same with its roots, which take longer to find
 *   PREFIX.asked    the whole snapshot that `--pid` asked for
 *   PREFIX.N.copy   locked with flock for as long as copy number N lives
 *
 * A snapshot's file appears whole, by rename. timer/heap/lines.h has its syntax. */
#ifndef TREEALLOC_TIMER_HEAP_CONTROL_H
#define TREEALLOC_TIMER_HEAP_CONTROL_H

#include <limits.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define TA_HEAP_PREFIX "heap-"
#define TA_CONTROL_SUFFIX ".control"
#define TA_LAST_SUFFIX ".last"
#define TA_SITES_SUFFIX ".sites"
#define TA_ROOTS_SUFFIX ".roots"
#define TA_ASKED_SUFFIX ".asked"
#define TA_COPY_SUFFIX ".copy"

/* The name of a copy, as ps shows it. */
#define TA_COPY_NAME "treealloc-copy"

enum { TA_CONTROL_MAGIC = 0x68656102 };

struct ta_control {
  uint32_t magic;
  atomic_uint bell;         /* rung after each change that someone may be waiting for */
  atomic_uint has_listener; /* a thread of the process answers requests */
  atomic_uint is_over;      /* the program has ended, so no copy need wait for a larger one */
  atomic_uint counting;     /* copies that do not yet know how much is live */

  /* `--pid` raises `asked`. It has its answer when one of the next two has caught up. */
  atomic_uint asked, answered, refused;
  atomic_int error; /* the errno of the latest copy that could not be made or written */

  _Atomic uint64_t snapshots, finished_snapshots, longest_pause_ns;
  _Atomic uint64_t most_bytes; /* the most that any copy found live, off the heap included */

  /* What decides which copy may replace each file: its number, or its score. */
  _Atomic uint64_t last_number, sites_score, roots_score;
};

/* The operations of futex(2). Not every C library has the header that names them. */
enum { TA_FUTEX_WAIT = 0, TA_FUTEX_WAKE = 1 };

static inline void ta_control_ring(struct ta_control *control) {
  control->bell++;
  syscall(SYS_futex, &control->bell, TA_FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

/* Sleeps until the bell is no longer `heard`, or for `ms`, which is under a second. */
static inline void ta_control_wait(struct ta_control *control, unsigned heard, long ms) {
  const struct timespec limit = {0, ms * 1000000};
  syscall(SYS_futex, &control->bell, TA_FUTEX_WAIT, heard, &limit, NULL, 0);
}

#endif
