/* Leaving the processor to a domain that this one is waiting for. ../waiting.h has the reason for
 * doing so when the world cannot be stopped. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TREE_WAITING_H
#define TREEALLOC_INTEGRATION_OCAML5_TREE_WAITING_H

#include "integration/ocaml5/releases/differences.h"

/* Call it as a slice begins, with the runtime's count of work.
 *
 * A cycle ends only when every domain has done its part, even one that is blocked. The thread that
 * stands in for that one may be queued behind ours for milliseconds, in which we would pile up
 * garbage. So a domain that has done its own part takes short naps while much work is overdue. In a
 * forced cycle it would only spin, so there it yields. */
void ta_yield_to_laggards(uintnat work_words);

#endif
