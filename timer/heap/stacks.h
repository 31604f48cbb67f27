/* Writes who allocated what a copy has marked: the live samples, summed by stack and by owner. */
#ifndef TREEALLOC_TIMER_HEAP_STACKS_H
#define TREEALLOC_TIMER_HEAP_STACKS_H

void ta_stacks_write(void);

#endif
