/* Memory from malloc. Running out of it ends the command. */
#ifndef TREEALLOC_COMMAND_BASE_MEMORY_H
#define TREEALLOC_COMMAND_BASE_MEMORY_H

#include <stddef.h>

/* Returns its argument, the result of an allocation, unless that is NULL. */
__attribute__((returns_nonnull)) void *ta_allocated(void *memory);

/* calloc, except that `count` may be 0. */
__attribute__((returns_nonnull)) void *ta_allocate(size_t count, size_t bytes);

#endif
