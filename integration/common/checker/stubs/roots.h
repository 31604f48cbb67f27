/* Checks the local roots that C code registers with CAMLparam and CAMLlocal, and the contents of
 * any root. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_ROOTS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_ROOTS_H

#include "integration/common/checker/stubs/calls.h"
#include "integration/common/family.h"

#include <stdint.h>

/* Reports roots that are still registered by a function which returned without CAMLreturn. The
 * stack grows downwards, so those are the roots below `frame`, the low end of the live frames. */
void ta_roots_check_left(const void *frame);

/* Checks the contents of the current stub's local roots, and of the global ones that it has
 * changed. Call it only where a collection could come. */
void ta_roots_check_contents(void);

/* Adds the contents of the current stub's local roots, and `other`, to its sightings. It is due
 * after they may have moved. */
void ta_roots_sight(value other);

/* Reports a global root whose contents would lead the collector astray. The caller mutes Valgrind.
 */
void ta_root_check(const value *place, uintptr_t suspect);

#endif
