/* A gap is a check that is off, because the system has refused something that it needs. A run
 * without findings then proves less, so the user is told, once for each gap in a process. */
#ifndef TREEALLOC_CHECKER_GAPS_H
#define TREEALLOC_CHECKER_GAPS_H

#include <stdbool.h>

enum ta_gap {
  TA_GAP_NOALLOC,    /* calls of [@@noalloc] externals cannot be redirected */
  TA_GAP_UNWINDER,   /* there are no C stacks, which the former needs too */
  TA_GAP_THUNKS,     /* some stubs have no thunk */
  TA_GAP_MAPPINGS,   /* we cannot ask whether an address is mapped */
  TA_GAP_COMPACTION, /* a compaction had no fresh memory to move blocks to */
  TA_GAP_COUNT,
};

/* Prints a warning on standard error, unless this gap has had one. `error` is the errno of the
 * refusal, or 0 if there is none. For any thread; it leaves errno as it was. */
__attribute__((cold)) void ta_gap_announce(enum ta_gap gap, int error);

/* Whether the gap has been announced. */
bool ta_gap_is_open(enum ta_gap gap);

#endif
