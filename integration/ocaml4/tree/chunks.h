/* The runtime's list of chunks.
 *
 * Chunks come from the arena and stay out of the runtime's page table. A chunk from the runtime's
 * own source (when the arena fails, for OCAMLRUNPARAM=H=1, or from a C library) is in that table as
 * usual, and the allocator treats both kinds alike.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TREE_CHUNKS_H
#define TREEALLOC_INTEGRATION_OCAML4_TREE_CHUNKS_H

#include "alloc/arena.h"
#include "integration/ocaml4/backend.h"

/* The flag in Gc.control's `verbose` for changes to the heap's size. */
enum { TA_VERBOSE_HEAP_SIZE = 0x04 };

/* ta_heap_allocate, adding a chunk if need be (growth.c). NULL if there is no memory for one. */
ta_word *ta_chunks_allocate(size_t words, enum ta_use use);

/* A chunk that only has to be linked into the list, or NULL. */
char *ta_chunks_new(size_t bytes, enum ta_use use);
void ta_chunks_add(char *chunk);

/* Indexes what a C library freed in a chunk before it added the chunk to the heap (freelist.c). */
void ta_freelist_chunk_added(void);

/* Takes the chunk that `*link` points to, in which the allocator has no hole, out of the heap. One
 * from the arena becomes a spare, for give_back.h to unmap; any other is freed. */
void ta_chunks_remove(char **link);

/* See the file `redirects`. */
TA_SHARED int treealloc_chunk_pages_added(int kind, void *start, void *end);
TA_SHARED void treealloc_create_pool(void);
TA_SHARED void treealloc_destroy_pool(void);

#endif
