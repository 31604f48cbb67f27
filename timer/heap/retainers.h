/* Writes the owners that retain most, with what the command needs to name them. */
#ifndef TREEALLOC_TIMER_HEAP_RETAINERS_H
#define TREEALLOC_TIMER_HEAP_RETAINERS_H

#include "timer/heap/owners.h"

void ta_retainers_write(const struct ta_ownership *ownership);

#endif
