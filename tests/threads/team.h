/* What the tests under ThreadSanitizer share: threads that act as domains, and a world for them.
 *
 * ThreadSanitizer reports two accesses that nothing orders, whether or not they happened to overlap
 * in time. So it needs few cores. Timing can still hide a race on a path that only a close rival
 * causes, but it cannot make right code fail. */
#ifndef TREEALLOC_TESTS_THREADS_TEAM_H
#define TREEALLOC_TESTS_THREADS_TEAM_H

#include "alloc/domains/world.h"

enum { TEAM_SIZE = 4 };

/* Runs `work` in each of TEAM_SIZE threads, which it is given the number of, and waits for all. */
void team_run(void (*work)(size_t member));

/* Waits until every member has called this. */
void team_barrier(void);

/* A number below `bound`. Each member has a seeded sequence of its own. */
size_t team_random(size_t bound);

/* Sets up `world` at addresses that ThreadSanitizer allows. */
void team_init_world(struct ta_world *world, enum ta_colour dead);

/* Ends the program with a message unless `condition` holds. */
#define REQUIRE(condition) ((condition) ? (void)0 : team_fail(__FILE__, __LINE__, #condition))
_Noreturn void team_fail(const char *file, int line, const char *condition);

#endif
