/* The checker's own memory. It cannot go on without it, so these exit with a message on failure. */
#ifndef TREEALLOC_CHECKER_MEMORY_H
#define TREEALLOC_CHECKER_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

_Noreturn void ta_out_of_memory(void);
_Noreturn void ta_fail_to_protect(void);

/* Zeroed pages, which cost nothing until they are touched and which Valgrind need not track. */
void *ta_pages(size_t bytes);
void ta_pages_free(void *pages, size_t bytes);

/* Returns `*place`, after putting `bytes` of new pages there if it was NULL. Threads may race
 * for it, and all get the same pages. */
void *ta_pages_once(void *_Atomic *place, size_t bytes);

/* Whether `address` is in a mapped page. If the system refuses to say, it announces
 * TA_OUTAGE_MAPPINGS and returns false. It leaves errno as it was. */
bool ta_is_mapped(const void *address);

/* For an array from malloc that holds `count` items: returns it with room for one more, moved if
 * need be, and updates `*capacity`. */
void *ta_make_room(void *items, size_t count, size_t *capacity, size_t item_bytes);

#endif
