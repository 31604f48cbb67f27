/* Recognises and reports a stale value that the checker meets before the program has followed it.
 */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STALE_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STALE_H

#include "alloc/block.h"
#include "checker/finding.h"
#include "checker/stacks.h"

#include <stdbool.h>
#include <stdint.h>

/* The fault that it is to use the old address of a block with this story. */
enum ta_fault ta_stale_fault(const struct ta_story *story);

/* Whether `word`, taken as a value, is stale: it points to where a block was before a collection
 * moved or freed it. */
bool ta_is_stale(ta_word word);

/* Reports a stale value. `how` ends the sentence "the stale value 0x... ", as in "was returned".
 * `culprit` is a first guess, which blame.h may better; 0 means the running C function. */
void ta_report_stale(ta_word word, uintptr_t culprit, const char *how);

/* The same for one in a root, and for one in a field of a block that was allocated at `born`. */
void ta_report_stale_root(ta_word word, uintptr_t culprit);
void ta_report_stale_field(ta_word word, uintptr_t culprit, ta_stack born);

#endif
