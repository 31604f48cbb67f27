/* Buckets: for each size below TA_LARGE_WORDS, the holes of exactly that size in address order.
 * In a lane, the bucket for its size has all larger holes too (see holes.h), so only the header
 * tells how large a bucket's hole is.
 *
 * A bucket is cut into one list for each leaf (see radix.h), and inner nodes have a bit for each
 * slot that leads to one. One long list would not do: the runtime's sweeper steps over holes
 * without telling us, so finding a place in it could mean a walk across the whole heap. Here a walk
 * stays within 64 KiB, and in sweep order it is one step from the finger.
 *
 * A link is the distance in words from the leaf's base to field 0 of the next hole; 0 ends a list.
 */
#ifndef TREEALLOC_ALLOC_BUCKETS_H
#define TREEALLOC_ALLOC_BUCKETS_H

#include "alloc/radix.h"

/* Holes of all sizes are used from low addresses to high, so what lies this far ahead of one is
 * likely to be needed soon. */
enum { TA_REUSE_AHEAD_WORDS = 128 };

struct ta_buckets {
  struct ta_node *lowest[TA_LARGE_WORDS]; /* the leaf with the lowest hole; NULL if there is none */
  /* Field 0 of a hole in the bucket, or else an address below all of them. Taking the lowest hole
   * keeps that true at no cost. */
  ta_word *finger[TA_LARGE_WORDS];
  uint64_t filled; /* bit w: the bucket for w words has a hole */
};

/* Indexes a hole of `words` at a covered address. */
void ta_buckets_insert(struct ta_buckets *buckets, struct ta_radix *radix, ta_word *hole,
                       size_t words);

void ta_buckets_remove(struct ta_buckets *buckets, struct ta_radix *radix, ta_word *hole,
                       size_t words);

/* The lists of one leaf, while the ends of all of them are made anew in address order. That costs
 * less than to remove and insert the holes one by one, and has no branch that depends on them. */
struct ta_relisting {
  struct ta_node *leaf;
  uint64_t sizes;                /* bit w: the list for w words has or had a hole */
  ta_word *tail[TA_LARGE_WORDS]; /* where the link to the next hole goes */
  ta_word head[TA_LARGE_WORDS];
};

/* Drops the bucketed holes from `start` to the end of its leaf. Until ta_buckets_end_relisting,
 * nothing else may use the buckets. */
void ta_buckets_begin_relisting(struct ta_relisting *relisting, struct ta_node *leaf,
                                const ta_word *start);

void ta_buckets_end_relisting(struct ta_buckets *buckets, struct ta_relisting *relisting);

/* Adds what `other` knows of its buckets, whose leaves ta_radix_absorb has moved. */
void ta_buckets_absorb(struct ta_buckets *buckets, const struct ta_buckets *other);

/* Tells the levels above that the list for `words` in `leaf` has run out. */
void ta_buckets_leaf_emptied(struct ta_buckets *buckets, const struct ta_node *leaf, size_t words);

static inline ta_word *ta_buckets_field(const struct ta_node *leaf, ta_word link) {
  return (ta_word *)leaf->base + link;
}

/* Lists a hole of the leaf that lies above all the others. */
static inline void ta_buckets_relist(struct ta_relisting *relisting, ta_word *hole, size_t words) {
  *relisting->tail[words] = (ta_word)(hole + 1 - ta_buckets_field(relisting->leaf, 0));
  relisting->tail[words] = hole + 1;
  relisting->sizes |= UINT64_C(1) << words;
}

/* Whether a new hole of `words` would come first in its leaf's list. */
static inline bool ta_buckets_would_lead(struct ta_radix *radix, const ta_word *hole,
                                         size_t words) {
  const struct ta_node *const leaf = ta_radix_leaf(radix, hole);
  return leaf->small[words] == 0 || ta_buckets_field(leaf, leaf->small[words]) > hole;
}

/* Takes the lowest hole from a bucket that has one. */
static inline ta_word *ta_buckets_take(struct ta_buckets *buckets, size_t words) {
  struct ta_node *leaf = buckets->lowest[words];
  ta_word *field = ta_buckets_field(leaf, leaf->small[words]);
  const ta_word next = *field;
  leaf->small[words] = (uint16_t)next;
  __builtin_prefetch(ta_buckets_field(leaf, next), 1);
  __builtin_prefetch(field + TA_REUSE_AHEAD_WORDS, 1);
  if (__builtin_expect(next == 0, 0))
    ta_buckets_leaf_emptied(buckets, leaf, words);
  return field - 1;
}

/* The smallest size of at least `words` whose bucket has a hole, or 0. */
static inline size_t ta_buckets_smallest_fit(const struct ta_buckets *buckets, size_t words) {
  const uint64_t fitting = buckets->filled >> words;
  return fitting == 0 ? 0 : words + (size_t)__builtin_ctzll(fitting);
}

#endif
