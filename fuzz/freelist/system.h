/* The sources of memory that the allocator draws on: mmap, the nodes of its index, and the
 * runtime's own chunks and page table. The harness can make any request to them fail. A purged page
 * loses its contents, and comes back with garbage at its ends, where zeros could pass for a link.
 */
#ifndef TREEALLOC_FUZZ_FREELIST_SYSTEM_H
#define TREEALLOC_FUZZ_FREELIST_SYSTEM_H

#include "fuzz/freelist/harness.h"

/* Chunks from caml_alloc_for_heap lie in one of four zones of addresses: far below the arena, just
 * below it, inside it, and far above it. */
enum { SYSTEM_ZONES = 4 };

/* Limits on the heap's size. A request for a chunk that would exceed them fails. The model has
 * room for more chunks, because the allocator can cut what it has mapped into more. */
enum { SYSTEM_MOST_WORDS = 3 << 20, SYSTEM_MOST_CHUNKS = MODEL_MAX_CHUNKS / 2 - 2 };

void system_start(void);

/* Fails unless everything has been given back. */
void system_stop(void);

/* Where the arena starts. Its alignment and its distance from the zones are the same in every run,
 * so that the index has the same shape when an input is replayed. */
uintptr_t system_arena_base(void);

/* Makes caml_alloc_for_heap use the first free gap at or above this offset in this zone. */
void system_place_chunks(unsigned zone, size_t offset_words);

/* Grants the next `granted` requests, and refuses `refused` after them. */
void system_refuse(size_t granted, size_t refused);

/* How many requests have been refused. */
size_t system_refusals(void);

/* How much of the arena is mapped, and whether an address is. */
size_t system_mapped_bytes(void);
bool system_is_mapped(const void *address);

/* What is mapped and has not been purged. */
size_t system_footprint_bytes(void);

/* How much has been purged or unmapped so far. */
size_t system_returned_bytes(void);

void *system_allocate_node(size_t count, size_t bytes);
void system_free_node(void *node);

/* These stand in for the runtime's caml_page_table_*, which the adapter wraps and calls by these
 * names. Beside chunks, the table can hold one range of static data. */
int treealloc_stock_page_table_add(int kind, void *start, void *end);
int treealloc_stock_page_table_remove(int kind, void *start, void *end);
int treealloc_stock_page_table_lookup(void *address);

#endif
