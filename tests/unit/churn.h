/* Random use of the rig's heap, decided by rig.seed. */
#ifndef TREEALLOC_TESTS_UNIT_CHURN_H
#define TREEALLOC_TESTS_UNIT_CHURN_H

#include "tests/unit/rig.h"

struct churn {
  size_t block_words;  /* the largest request */
  size_t chunk_words;  /* the largest chunk */
  size_t stride_words; /* between the places for chunks; above twice chunk_words */
  size_t allowance;    /* the most that a slice of sweeping gets */
};

/* One allocation, death, truncation, slice, growth, release or compaction. */
void churn_step(const struct churn *churn);

#endif
