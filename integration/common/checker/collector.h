/* The work that is due whenever the runtime starts or ends a collection, of either heap. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_COLLECTOR_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_COLLECTOR_H

#include "alloc/block.h"
#include "checker/stacks.h"
#include "integration/common/checker/wrap.h"

#include <stdbool.h>
#include <stdint.h>

/* What the collector is doing on this thread. */
struct ta_collector {
  unsigned depth;      /* how many collections are under way, one inside another */
  uintptr_t finaliser; /* the finaliser of a custom block that it is running, or 0 */
  ta_stack stack;      /* where the latest collection was started */
};

extern _Thread_local struct ta_collector ta_collector;

/* The family calls these two round each collection. Valgrind is muted between them, because the
 * collector reads free headers and red zones, which the program may not. They nest. The outermost
 * ta_collector_enter checks the stub's local roots, new blocks and stores before anything moves. */
void ta_collector_enter(struct ta_entry entry);
void ta_collector_leave(void);

/* Notes in the history that a collection is starting, so that a report can name it. */
void ta_collection_note(const char *kind, uint64_t number);

/* Counts a collection, and says whether the option check_every asks for a full check now. */
bool ta_full_check_is_due(void);

#endif
