/* The index of holes: a set, kept in the buckets or the tree according to size. It knows nothing of
 * sweeping, nor of where chunks come from.
 *
 * A leaf may be a lane for one small size (domains/lanes.h). The larger holes that start in it are
 * then in the bucket for that size too, so that nothing else is placed in them. */
#ifndef TREEALLOC_ALLOC_HOLES_H
#define TREEALLOC_ALLOC_HOLES_H

#include "alloc/buckets.h"
#include "alloc/tree.h"

struct ta_holes {
  struct ta_buckets buckets;
  struct ta_radix radix;
  ta_word empty_header; /* what the header of a hole of no words would be: see ta_holes_header */
};

/* Chooses the colour of holes, before there are any. */
static inline void ta_holes_set_colour(struct ta_holes *holes, enum ta_colour colour) {
  holes->empty_header = ta_header(0, colour, 0);
}

/* Allocation writes one of these for every block that it bumps, so it is a shift and an add. */
static inline ta_word ta_holes_header(const struct ta_holes *holes, size_t words) {
  return holes->empty_header + (words << TA_WOSIZE_SHIFT);
}

/* The size under which a hole of `words` that starts in `leaf` is indexed. */
static inline size_t ta_holes_listed_words(const struct ta_node *leaf, size_t words) {
  return leaf->lane_words != 0 && leaf->lane_words < words ? leaf->lane_words : words;
}

/* Makes a hole of `words` (two or more) at a covered address, and indexes it. */
static inline void ta_holes_insert(struct ta_holes *holes, ta_word *hole, size_t words) {
  *hole = ta_holes_header(holes, words);
  const size_t listed_words = ta_holes_listed_words(ta_radix_leaf(&holes->radix, hole), words);
  if (listed_words < TA_LARGE_WORDS)
    ta_buckets_insert(&holes->buckets, &holes->radix, hole, listed_words);
  else
    ta_tree_insert(&holes->radix, hole);
}

static inline void ta_holes_remove(struct ta_holes *holes, ta_word *hole) {
  const size_t words = ta_holes_listed_words(ta_radix_leaf(&holes->radix, hole), ta_words(*hole));
  if (words < TA_LARGE_WORDS)
    ta_buckets_remove(&holes->buckets, &holes->radix, hole, words);
  else
    ta_tree_remove(&holes->radix, hole);
}

/* Forgets every hole without touching the heap. */
static inline void ta_holes_clear(struct ta_holes *holes) {
  holes->buckets = (struct ta_buckets){0};
  ta_radix_clear(&holes->radix);
}

#endif
