/* What the tests of alloc/domains share: a world with one domain's heap. A block is white until a
 * test kills it. */
#ifndef TREEALLOC_TESTS_UNIT_ONE_WORLD_H
#define TREEALLOC_TESTS_UNIT_ONE_WORLD_H

#include "alloc/domains/world.h"

enum { LEAST_LANE_SLABS = 4 };
static const enum ta_colour dead = TA_BLUE;

extern struct ta_world world;
extern struct ta_local *local;

/* A test's set-up and tear-down. */
int open_world(void **state);
int close_world(void **state);

/* As the runtime allocates. The first returns NULL if there is no memory, and the second fails. */
ta_word *try_to_allocate_white(size_t words);
ta_word *allocate_white(size_t words);

void kill_at(ta_word *block);

void begin_cycle(void);

/* Begins a cycle, and sweeps all of `local`. */
void collect(void);

#endif
