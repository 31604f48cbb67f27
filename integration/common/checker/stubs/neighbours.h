/* Finds a stub's write past the end of a young block that OCaml code allocated.
 *
 * Such a block has no red zone: the header of the neighbouring block comes right after it. So
 * watch.c has that header saved for each young argument of a watched call, and compared afterwards.
 * The caller mutes Valgrind. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_NEIGHBOURS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_NEIGHBOURS_H

#include "integration/common/checker/stubs/calls.h"

#include <stdint.h>

void ta_neighbours_note(const struct ta_stub_call *call);

/* Reports an overflow by the stub `function` if one of the saved headers has been damaged. */
void ta_neighbours_compare(uintptr_t function);

#endif
