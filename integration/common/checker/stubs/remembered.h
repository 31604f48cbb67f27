/* A fast look-up in the remembered set: the fields of old blocks that the write barrier has
 * recorded as pointing to young ones. The runtime keeps a list of them for each domain, and we keep
 * a hash set of those lists. Only one thread may use it: that of a domain which runs alone, or of
 * the last domain to stop for a minor collection. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_REMEMBERED_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_REMEMBERED_H

#include "alloc/block.h"

#include <stdbool.h>

/* Adds this domain's list to those that are searched. Each domain calls it as it stops for a minor
 * collection. While none has, the caller's own list is searched. */
void ta_remembered_offer(void);

/* Empties the set and withdraws the offers. It is due before the runtime empties its lists. */
void ta_remembered_forget(void);

bool ta_is_remembered(const ta_word *field);

#endif
