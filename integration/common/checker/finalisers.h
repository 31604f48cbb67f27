/* Runs the finalisers of custom blocks, and remembers the latest 4,096 for reports. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_FINALISERS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_FINALISERS_H

#include "alloc/block.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Runs the finaliser of a dead block, if it has one. A finaliser is the program's code, so Valgrind
 * watches it. It is a fault if it calls the runtime, leaves local roots, or saves its block. */
void ta_run_finaliser(ta_word *block);

/* Reports a resurrection if a finaliser is running, and `content` is its block. The runtime's
 * function `name` is about to store it. */
void ta_finaliser_check_store(ta_word content, const char *name);

/* The finaliser that ran for the block that was here, or 0. */
uintptr_t ta_finaliser_of(const ta_word *block);

/* Whether a finalised block began with a pointer into these bytes. If so, `collection` gets the
 * name of the one that found it dead. */
bool ta_finaliser_owned(uintptr_t start, size_t bytes, uint32_t *collection);

#endif
