/* An outage is a check that is off, because the system has refused something that it needs. A run
 * without findings then proves less, so the user is told, once for each outage in a process. */
#ifndef TREEALLOC_CHECKER_OUTAGES_H
#define TREEALLOC_CHECKER_OUTAGES_H

#include <stdbool.h>

enum ta_outage {
  TA_OUTAGE_NOALLOC,    /* calls of [@@noalloc] externals cannot be redirected */
  TA_OUTAGE_UNWINDER,   /* there are no C stacks, which the former needs too */
  TA_OUTAGE_THUNKS,     /* some stubs have no thunk */
  TA_OUTAGE_MAPPINGS,   /* we cannot ask whether an address is mapped */
  TA_OUTAGE_COMPACTION, /* a compaction had no fresh memory to move blocks to */
  TA_OUTAGE_COUNT,
};

/* Warns the user, unless this outage has had one. `error` is the errno of the
 * refusal, or 0 if there is none. For any thread; it leaves errno as it was. */
__attribute__((cold)) void ta_outage_announce(enum ta_outage outage, int error);

/* Whether the outage has been announced. */
bool ta_outage_is_known(enum ta_outage outage);

#endif
