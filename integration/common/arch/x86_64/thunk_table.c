/* The table from which each thunk of thunks.S learns its stub. */
#include "integration/common/arch/thunks.h"

#include "checker/history.h"
#include "checker/outages.h"

/* thunks.S depends on the first two, and on the layout of an entry. */
enum { THUNKS = 4096, THUNK_BYTES = 32, PASSES = 63 };

extern const char ta_thunks[];
struct ta_thunk {
  uintptr_t function, target;
  int64_t passes; /* calls to let through unseen; domains may race for them, to no harm */
} ta_thunk_table[THUNKS];

static size_t thunk_count;

uintptr_t ta_thunk_for(uintptr_t function, bool noalloc) {
  size_t i = 0;
  while (i < thunk_count && ta_thunk_table[i].function != function)
    i++;
  if (i == THUNKS) {
    ta_outage_announce(TA_OUTAGE_THUNKS, 0);
    return 0;
  }
  ta_thunk_table[i] =
      (struct ta_thunk){function, function + (noalloc ? (i + 1) << TA_ADDRESS_LOG : 0), 0};
  thunk_count += i == thunk_count;
  return (uintptr_t)ta_thunks + THUNK_BYTES * i;
}

void ta_thunk_relax(uintptr_t target) {
  ta_thunk_table[(target >> TA_ADDRESS_LOG) - 1].passes = PASSES;
}
