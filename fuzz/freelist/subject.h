/* The allocator under test: a file of subjects/. Besides the functions below, it must define those
 * functions of the runtime that the tree's adapter replaces, such as caml_add_to_heap. */
#ifndef TREEALLOC_FUZZ_FREELIST_SUBJECT_H
#define TREEALLOC_FUZZ_FREELIST_SUBJECT_H

#include "fuzz/freelist/harness.h"

/* Forgets the last input, and prepares for a first chunk. */
void subject_start(bool huge_pages, bool release);

/* Gives back every chunk. */
void subject_stop(void);

/* The tree's state, or NULL if the subject is best-fit. */
const struct ta_heap *subject_tree(void);

/* How much memory the subject keeps because giving it back did not pay: see alloc/backoff.h. */
size_t subject_held_words(void);

/* Whether the subject is bound to purge the pages that stay idle. */
bool subject_purges(void);

/* The size of heap by which the pressure of a new custom block is measured. */
size_t subject_pressure_words(void);

/* Returns a new chunk that is in the page table but not yet in the list of chunks, or NULL if there
 * is no memory. */
char *subject_new_chunk(size_t bytes);

/* Called within a slice: lowers the heap's sweep_allowance (see alloc/sweep.h). The heaps here are
 * too small to use up a real allowance, so that case would otherwise never be tested. */
void subject_limit_allowance(size_t allowance);

/* The function that the marker calls in the place of caml_page_table_lookup. */
int subject_lookup_for_marking(void *address);

/* Starts a minor collection from the remembered set and from one other root. */
void subject_promote(value *root);

#endif
