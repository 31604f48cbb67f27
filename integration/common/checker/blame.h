/* Chooses whom to blame for a stale value. The function that trips over one is often not the one
 * that failed to register it:
 *
 * - An earlier stub may have stored it in C memory. That stub had the value in its hands
 *   (stubs/sightings.h) or allocated it, and its machine code lets it out (arch/flow.h).
 * - A caller may have held it across the collection, and then passed it to a correct helper. That
 *   caller is the innermost function that was running both at the collection and at the use. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_BLAME_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_BLAME_H

#include "checker/finding.h"

#include <stdbool.h>
#include <stddef.h>

/* Given a finding with its address, story and first guess at a culprit, puts a better culprit there
 * if there is one. `use` is the stack at which C code used the value, or was found to have it
 * `in_root`. The caller mutes Valgrind. */
void ta_blame_stale(struct ta_finding *finding, const struct ta_trace *use, bool in_root);

/* The same for a use of these bytes from malloc after they were freed, if a custom block owned them
 * and its finaliser has run. */
void ta_blame_freed(struct ta_finding *finding, uintptr_t start, size_t bytes);

#endif
