/* The free tree: holes of TA_LARGE_WORDS or more, in address order (see radix.h for the picture).
 *
 * Each slot of a node holds the exact size of the largest hole below it, so a search never turns
 * back. Every operation visits each level at most twice and walks the list of a granule, which has
 * room for 16 holes; none recurses.
 */
#ifndef TREEALLOC_ALLOC_TREE_H
#define TREEALLOC_ALLOC_TREE_H

#include "alloc/radix.h"

/* Indexes a hole, whose header is written, at a covered address. */
void ta_tree_insert(struct ta_radix *radix, ta_word *hole);

void ta_tree_remove(struct ta_radix *radix, const ta_word *hole);

/* Removes a hole in order to allocate in it, and prefetches those that are likely to be next. */
void ta_tree_take(struct ta_radix *radix, const ta_word *hole);

/* The lowest hole with at least `words`, or NULL. It stays in the tree. A request above 16 GiB also
 * steps over the holes above 16 GiB that are too small for it. */
ta_word *ta_tree_lowest_fit(struct ta_radix *radix, size_t words);

/* Spares the next search for `words`, whose answer is `hole` or NULL, unless the tree changes. */
static inline void ta_tree_note_fit(struct ta_radix *radix, ta_word *hole, size_t words) {
  radix->known_fit = hole;
  radix->known_words = words;
}

/* As ta_tree_lowest_fit, among the holes above `hole`, which is in the tree. */
ta_word *ta_tree_next_fit(struct ta_radix *radix, const ta_word *hole, size_t words);

/* The hole of the tree that ends at `end`, which starts a leaf, or NULL. It looks only in the
 * leaves of the `words` before `end`. */
ta_word *ta_tree_ending_at(const struct ta_radix *radix, const ta_word *end, size_t words);

static inline ta_word *ta_tree_link(const ta_word *hole) {
  return (ta_word *)hole[1];
}

#endif
