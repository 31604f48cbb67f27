/* Finds stores into old blocks that skipped the write barrier, such as `Field(block, 0) = v`.
 *
 * A plain store cannot be trapped, so we look for its traces, as early as we can afford to:
 *
 * - As a stub returns, in the old blocks that it was given or returns. We look for a young pointer
 *   that is not in the remembered set, and for a pointer replaced behind the marker (watch.h).
 * - Before a minor collection, and under --stress as a stub returns, in the whole heap, for such
 *   young pointers.
 * - When marking ends, ta_full_check looks for a marked block that points to an unmarked one.
 *
 * Another domain may be halfway through a correct store. So while there are several domains, only
 * the checks that run with all of them stopped are made. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_BARRIER_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_BARRIER_H

#include "alloc/block.h"
#include "integration/common/checker/stubs/calls.h"

#include <stdint.h>

/* calls.c calls these as each stub starts and returns. They also record the call in recent.h. */
void ta_barrier_stub_starts(struct ta_stub_call *call);
void ta_barrier_stub_returns(const struct ta_stub_call *call, ta_word result);

/* Scans the heap, if its budget allows. One domain calls it, once all have stopped for a minor
 * collection. */
void ta_barrier_before_minor(void);

/* Looks for generational global roots that were assigned directly, and that the minor collection
 * therefore missed. Each domain calls it as it resumes. */
void ta_barrier_after_minor(void);

/* Given a field of an old block that points into the area of young/area.h, reports it unless its
 * target is in a minor heap and the field is in the remembered set. */
void ta_barrier_check_field(const ta_word *block, const ta_word *field, uintptr_t suspect);

#endif
