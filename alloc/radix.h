/* The skeleton of the index of holes: a 16-way tree over addresses, kept outside the heap.
 *
 *                       inner node     largest[s]: the largest hole below slot s      (tree.h)
 *                      /    |     \    small[w]:   the slots with a hole of w words   (buckets.h)
 *                   ...    ...    ...
 *                  /
 *               leaf: 64 KiB of addresses, in 16 granules of 4 KiB
 *                |  first[g]  ->  hole -> hole    large holes that start in granule g
 *                |  small[w]  ->  hole -> hole    holes of exactly w words that start in the leaf
 *
 * A hole belongs to the place of its header, and its field 0 links it to the next in address order.
 * The shape follows addresses alone, so nothing is ever rebalanced, and the height is at most 13
 * (5 for a heap within 4 GiB). Nodes are made when a chunk arrives, so indexing a hole cannot fail.
 */
#ifndef TREEALLOC_ALLOC_RADIX_H
#define TREEALLOC_ALLOC_RADIX_H

#include "alloc/block.h"

enum {
  TA_FANOUT_LOG = 4,
  TA_FANOUT = 1 << TA_FANOUT_LOG,
  TA_GRANULE_LOG = 12,
  TA_LEAF_LOG = TA_GRANULE_LOG + TA_FANOUT_LOG,
  TA_LEAF_BYTES = 1 << TA_LEAF_LOG,
  TA_LEAF_WORDS = TA_LEAF_BYTES / sizeof(ta_word),
  TA_STRETCH_LOG = 10, /* for landmarks.h */
  TA_STRETCHES = 1 << (TA_LEAF_LOG - TA_STRETCH_LOG),
  TA_LARGE_WORDS = 32, /* smaller holes are in buckets, the others in the tree */
};

struct ta_node {
  int32_t largest[TA_FANOUT];
  struct ta_node *parent;
  uintptr_t base;     /* the first address below this node */
  uint32_t users;     /* chunks that overlap a leaf; children of an inner node */
  uint32_t bridged;   /* leaves after this one that were never made: see domains/space.h */
  uint8_t shift;      /* log2 of the bytes below one slot */
  uint8_t slot;       /* in the parent */
  uint8_t lane_words; /* of a leaf: 0, or the size that its holes are kept for; see holes.h */
  uint16_t small[TA_LARGE_WORDS];
  union {
    struct ta_node *child[TA_FANOUT];
    ta_word *first[TA_FANOUT];
  };
  uint64_t landmarks; /* of a leaf: see landmarks.h */
  uint8_t landmark_line[TA_STRETCHES];
};

/* Where nodes come from: calloc and free, or stand-ins for them. */
struct ta_node_source {
  void *(*allocate)(size_t count, size_t bytes);
  void (*deallocate)(void *memory);
};

struct ta_radix {
  struct ta_node *root;
  struct ta_node *recent; /* the leaf last looked up; not NULL while anything is covered */
  /* What ta_tree_lowest_fit answers for `known_words`. Any change of the tree sets that to 0. */
  ta_word *known_fit;
  size_t known_words;
  struct ta_node_source source;
};

/* Makes the nodes for [start, end). Ranges may share nodes. Returns false, with nothing more
 * covered, when the source has no memory. Linear in the range. */
bool ta_radix_cover(struct ta_radix *radix, const ta_word *start, const ta_word *end);

/* Undoes one ta_radix_cover of the same range, which holds no indexed hole. */
void ta_radix_uncover(struct ta_radix *radix, const ta_word *start, const ta_word *end);

/* Forgets every hole without touching the heap. What is covered stays covered. */
void ta_radix_clear(struct ta_radix *radix);

/* Raises the roots of two trees until they span the same addresses, which changes nothing else.
 * Returns false if the source has no memory. */
bool ta_radix_align(struct ta_radix *radix, struct ta_radix *other);

/* Moves the leaves of `other`, with their holes, into `radix`. The two are aligned, share no leaf,
 * and have one source. Visits only the nodes that both have, and needs no memory. */
void ta_radix_absorb(struct ta_radix *radix, struct ta_radix *other);

/* The leaf that covers `address`, or else the lowest above it, or NULL. */
struct ta_node *ta_radix_leaf_from(const struct ta_radix *radix, uintptr_t address);

/* The node after `node` in pre-order, or NULL. */
struct ta_node *ta_radix_next(const struct ta_node *node);

static inline bool ta_node_is_leaf(const struct ta_node *node) {
  return node->shift == TA_GRANULE_LOG;
}

static inline unsigned ta_node_slot(const struct ta_node *node, uintptr_t address) {
  return (unsigned)(address >> node->shift) & (TA_FANOUT - 1);
}

/* The leaf of a covered address. */
static inline struct ta_node *ta_radix_leaf(struct ta_radix *radix, const ta_word *address) {
  struct ta_node *node = radix->recent;
  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): something is covered */
  if (((uintptr_t)address ^ node->base) >> TA_LEAF_LOG != 0) {
    node = radix->root;
    for (unsigned shift = node->shift; shift != TA_GRANULE_LOG; shift -= TA_FANOUT_LOG)
      node = node->child[((uintptr_t)address >> shift) & (TA_FANOUT - 1)];
    radix->recent = node;
  }
  return node;
}

#endif
