/* What most unit tests start with: an allocator, its model, a counted source of nodes, and a large
 * sparse range of addresses in which to place chunks. The rig plays the runtime's part. */
#ifndef TREEALLOC_TESTS_UNIT_RIG_H
#define TREEALLOC_TESTS_UNIT_RIG_H

#include "fuzz/model/model.h"
#include "tests/unit/unit.h"

#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)

#define GRANULE_WORDS (((size_t)1 << TA_GRANULE_LOG) / sizeof(ta_word))
#define LEAF_WORDS (((size_t)1 << TA_LEAF_LOG) / sizeof(ta_word))
#define LARGE ((size_t)TA_LARGE_WORDS)
#define SPACE_WORDS ((size_t)1 << 33) /* 64 GiB */

struct rig {
  ta_word *space; /* SPACE_WORDS, aligned to its size; the first 32 MiB are mapped */
  struct ta_heap heap;
  uintptr_t last_hole;
  size_t nodes;      /* taken from the source and not given back */
  size_t nodes_left; /* before the source fails */
  uint64_t seed;
  ta_word *at[16]; /* the pieces of the last LAYOUT */
  struct model model;
};

extern struct rig rig;

int rig_setup(void **state);

/* Removes the chunks, and fails if a node is left. */
int rig_teardown(void **state);

/* A number below `bound`, from rig.seed. */
size_t rig_random(size_t bound);

/* Adds a chunk that has no headers yet. Of one above 32 MiB, only the ends are mapped. */
void rig_add_chunk(ta_word *start, size_t words);

/* Adds a chunk that is all free. */
void rig_grow(ta_word *start, size_t words);

/* Withdraws and removes a chunk that is one hole. */
void rig_remove_chunk(size_t chunk_index);

struct rig_piece {
  enum { RIG_LIVE, RIG_DEAD, RIG_FREE } state;
  size_t words;
};

/* Adds a chunk made of the pieces given. A dead block is unreachable and has a finaliser. */
#define LAYOUT(start, ...) rig_layout(start, (const struct rig_piece[]){__VA_ARGS__, {RIG_FREE, 0}})
#define LIVE(words) ((struct rig_piece){RIG_LIVE, words})
#define DEAD(words) ((struct rig_piece){RIG_DEAD, words})
#define FREE(words) ((struct rig_piece){RIG_FREE, words})
void rig_layout(ta_word *start, const struct rig_piece *pieces);

/* Allocates, checks the place against the policy, and records the block. */
ta_word *rig_allocate(size_t words, enum model_kind kind);

/* Marks all that is reachable, and puts the cursor at the start of the heap. */
void rig_begin_sweep(void);

/* Takes at most `steps` steps of a sweep that has begun, each over one header or one run. */
void rig_sweep(size_t steps);

/* Ends any sweep, and then runs a whole cycle. */
void rig_collect(void);

/* The invariants, and the comparison with the model. */
void rig_check(void);

#endif
