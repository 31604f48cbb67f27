#include "checker/gaps.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct wording {
  const char *loss, *cause;
} wordings[TA_GAP_COUNT] = {
    [TA_GAP_NOALLOC] = {"[@@noalloc] externals are not checked as they start and return",
                        "the system does not let the program's code be made writable"},
    [TA_GAP_UNWINDER] = {"[@@noalloc] externals are not checked as they start and return, and "
                         "reports have no stacks",
                         "libgcc_s.so.1 cannot be loaded"},
    [TA_GAP_THUNKS] = {"some externals are not checked as they start and return",
                       "the program has more of them than the checker can follow"},
    [TA_GAP_MAPPINGS] = {"naked pointers are not found", "the system refuses mincore"},
    [TA_GAP_COMPACTION] = {"a value that is kept across a compaction may go unnoticed",
                           "there is no memory for a second copy of the heap"},
};

static atomic_bool announced[TA_GAP_COUNT];

void ta_gap_announce(enum ta_gap gap, int error) {
  if (atomic_exchange(&announced[gap], true))
    return;
  const int saved_errno = errno;
  dprintf(STDERR_FILENO, "treealloc: warning: a check is off: %s, because %s%s%s\n",
          wordings[gap].loss, wordings[gap].cause, error == 0 ? "" : ": ",
          error == 0 ? "" : strerror(error));
  errno = saved_errno;
}

bool ta_gap_is_open(enum ta_gap gap) {
  return announced[gap];
}
