/* Finds out who holds memory outside the heap. It samples the calls of malloc and its kin by their
 * bytes, and follows each sampled block until it is freed.
 *
 * No hook of the runtime could do this: a program whose stubs hide their memory from the collector
 * may grow to any size without one collection. */
#ifndef TREEALLOC_TIMER_MALLOCS_H
#define TREEALLOC_TIMER_MALLOCS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Call once the record is open. */
void ta_mallocs_start(void);

/* Call at each minor collection. Now and then it looks for libraries that have been loaded since,
 * whose calls of malloc may be the only ones. */
void ta_mallocs_notice_libraries(void);

/* Call in a forked child. What its parent took does not count for it. */
void ta_mallocs_forget(void);

/* The adapter defines these two. They may be called on any thread, at any time. */

/* Whether this call of malloc, which returns to `from`, is for the runtime's heaps. */
bool ta_malloc_is_for_heap(uintptr_t from, size_t bytes);

/* Whether this thread has made a custom block since it last asked, which has a finaliser but
 * declares no memory to the collector. Ask only if ta_caller_find has found a caller. */
bool ta_malloc_has_silent_owner(void);

#endif
