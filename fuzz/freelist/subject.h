/* The allocator under test. Besides this, it defines the runtime's entry points that the tree's
 * adapter replaces. */
#ifndef TREEALLOC_FUZZ_FREELIST_SUBJECT_H
#define TREEALLOC_FUZZ_FREELIST_SUBJECT_H

#include "fuzz/freelist/harness.h"

/* Forgets the last input, and prepares for a first chunk. */
void subject_start(bool huge_pages, bool release);

/* Gives back every chunk. */
void subject_stop(void);

/* NULL for best-fit. */
const struct ta_heap *subject_tree(void);

/* A chunk that the page table knows and the list of chunks does not, or NULL. */
char *subject_new_chunk(size_t bytes);

/* Within a slice, lowers what the sweeper may do uncharged. The heaps here are too small to spend a
 * real slice's allowance. */
void subject_limit_allowance(size_t allowance);

/* caml_page_table_lookup, as the marker has it. */
int subject_lookup_for_marking(void *address);

/* Starts a minor collection from the remembered set and from one other root. */
void subject_promote(value *root);

#endif
