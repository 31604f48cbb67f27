/* The reserve: memory that is kept from malloc for a handler of Out_of_memory.
 *
 * After each of its mappings, the depot asks whether the system has that much left. Doing so after
 * each malloc would cost two system calls for every block. So the memory is mapped before the first
 * malloc, and freed once a request is refused. It is never resident.
 *
 * Any thread may call these functions. None takes a lock or changes errno.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_RESERVE_H
#define TREEALLOC_ALLOC_DOMAINS_RESERVE_H

#include "alloc/arena.h"

/* A unit for the handler, and one that a minor collection may take first. */
enum { TA_HEADROOM_BYTES = 2 * TA_UNIT_BYTES };

struct ta_reserve {
  void *start; /* NULL unless it is held */
};

/* Returns false if the reserve was not held, and the system has too little left for it. */
bool ta_reserve_hold(struct ta_reserve *reserve);

void ta_reserve_free(struct ta_reserve *reserve);

#endif
