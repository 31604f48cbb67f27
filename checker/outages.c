#include "checker/outages.h"

#include "checker/folder.h"

#include <stdatomic.h>
#include <string.h>

static const struct wording {
  const char *loss, *cause;
} wordings[TA_OUTAGE_COUNT] = {
    [TA_OUTAGE_NOALLOC] = {"[@@noalloc] externals are not checked as they start and return",
                           "the system does not let the program's code be made writable"},
    [TA_OUTAGE_UNWINDER] = {"[@@noalloc] externals are not checked as they start and return, and "
                            "reports have no stacks",
                            "libgcc_s.so.1 cannot be loaded"},
    [TA_OUTAGE_THUNKS] = {"some externals are not checked as they start and return",
                          "the program has more of them than the checker can follow"},
    [TA_OUTAGE_MAPPINGS] = {"naked pointers are not found", "the system refuses mincore"},
    [TA_OUTAGE_COMPACTION] = {"a value that is kept across a compaction may go unnoticed",
                              "there is no memory for a second copy of the heap"},
};

static atomic_bool announced[TA_OUTAGE_COUNT];

void ta_outage_announce(enum ta_outage outage, int error) {
  if (atomic_exchange(&announced[outage], true))
    return;
  ta_folder_warn("a check is off: %s, because %s%s%s", wordings[outage].loss,
                 wordings[outage].cause, error == 0 ? "" : ": ", error == 0 ? "" : strerror(error));
}

bool ta_outage_is_known(enum ta_outage outage) {
  return announced[outage];
}
