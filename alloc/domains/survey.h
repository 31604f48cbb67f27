/* The sweeper's first pass over one leaf (see sweeper.h). */
#ifndef TREEALLOC_ALLOC_DOMAINS_SURVEY_H
#define TREEALLOC_ALLOC_DOMAINS_SURVEY_H

#include "alloc/domains/sweeper.h"

_Static_assert(TA_LEAF_BYTES == UINT16_MAX + 1, "the low bits of an address place it in its leaf");

/* What the first pass finds. Runs start at the even edges, and end at the odd ones. */
struct ta_leaf_survey {
  struct ta_heap *heap;
  struct ta_node *leaf;
  enum ta_colour dead;
  size_t hole_words; /* that were in the index, and have left it */
  struct ta_swept swept;
  size_t count;
  uint16_t edges[TA_LEAF_WORDS / 3 * 2 + 3]; /* a run and a live block take three words or more */
};

/* Notes the edges from `cursor` to the end of the leaf, adds to the counts, runs finalisers, and
 * takes the holes of the tree out of it. Returns the next header. The caller has set every field
 * but `edges`, and has dropped the bucketed holes from `cursor` on. */
ta_word *ta_survey_leaf(struct ta_leaf_survey *survey, ta_word *cursor);

#endif
