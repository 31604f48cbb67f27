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

void begin_cycle(void);

/* Begins a cycle, and sweeps all of `local`. */
void collect(void);

#endif
