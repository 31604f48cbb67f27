/* The memory below the allocator: mmap, the nodes' source, and the runtime's own chunks and page
 * table. Every request to any of them can be refused. */
#ifndef TREEALLOC_FUZZ_FREELIST_SYSTEM_H
#define TREEALLOC_FUZZ_FREELIST_SYSTEM_H

#include "fuzz/freelist/harness.h"

/* The runtime's own chunks lie in zones: far below the arena, just below, inside and far above. */
enum { SYSTEM_ZONES = 4 };

/* The heap is refused a chunk beyond these. */
enum { SYSTEM_MOST_WORDS = 3 << 20, SYSTEM_MOST_CHUNKS = MODEL_MAX_CHUNKS - 2 };

void system_start(void);

/* Fails unless everything has been given back. */
void system_stop(void);

/* The same in every run, so that the index has the same shape when an input is replayed. */
uintptr_t system_arena_base(void);

/* caml_alloc_for_heap takes the first gap from this place up. */
void system_place_chunks(unsigned zone, size_t offset_words);

/* Grants the next `granted` requests, and refuses `refused` after them. */
void system_refuse(size_t granted, size_t refused);

/* How many requests have been refused. */
size_t system_refusals(void);

void *system_allocate_node(size_t count, size_t bytes);
void system_free_node(void *node);

/* The runtime's own page table, under the name that the adapter gives it. */
int treealloc_stock_page_table_lookup(void *address);

#endif
