/* Checks the global roots that the program's C code registers.
 *
 * global_roots.c wraps the five functions that register, modify and remove them, and notes in
 * root_table.h who registered which. Reading every root after every stub would be far too slow, so
 * that is done only for the 32 that were registered or modified last. The rest wait for a
 * collection. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_GLOBAL_ROOTS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_GLOBAL_ROOTS_H

#include "alloc/block.h"
#include "integration/common/checker/stubs/calls.h"

#include <stdbool.h>
#include <stdint.h>

/* How many times a root has been registered or modified. */
uint64_t ta_global_roots_changes(void);

/* Checks that those roots hold values, and that their memory is still there. It takes only the ones
 * that the call has changed, unless the call is one of its stub's first. Call it where a collection
 * could come, or as the stub is `returning`. The caller mutes Valgrind. */
void ta_global_roots_check(const struct ta_stub_call *call, bool returning);

/* Reports a root whose memory `finaliser` has just freed. Returns whether any root holds `block`.
 */
bool ta_global_roots_after_finaliser(uintptr_t finaliser, ta_word block);

/* If `content` was in a plain root that was registered twice and then removed once, the place of
 * the second registration; or else 0. */
uintptr_t ta_global_roots_second_owner(ta_word content);

/* Checks the next few of all the roots, as a collection starts. The caller mutes Valgrind. */
void ta_global_roots_patrol(void);

#endif
