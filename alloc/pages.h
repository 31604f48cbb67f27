/* The kernel's pages under memory that has come from malloc. No function here changes errno. */
#ifndef TREEALLOC_ALLOC_PAGES_H
#define TREEALLOC_ALLOC_PAGES_H

#include <stdbool.h>
#include <stddef.h>

/* Whether the page that holds `address` is resident. This does not make it so. */
bool ta_page_is_resident(const void *address);

/* Whether what malloc would hand out next is resident, if its latest piece ends at `end`. */
bool ta_pages_are_resident_beyond(const void *end);

/* Gives the system the pages that lie wholly within a range. Their contents are lost. */
void ta_pages_purge_within(void *start, size_t bytes);

#endif
