/* The write barrier's marking, without its wait for memory.
 *
 * When a program overwrites a pointer while marking lasts, the runtime marks the block that it led
 * to. In a large table that block is seldom in the cache, and the program would wait for its
 * header. So the pointer is prefetched and put in a short ring, and is marked when later ones push
 * it out. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TREE_BARRIER_H
#define TREEALLOC_INTEGRATION_OCAML4_TREE_BARRIER_H

/* Marks all that waits in the ring. It must come before any work of the major GC, which could end
 * the marking. */
void ta_barrier_flush(void);

#endif
