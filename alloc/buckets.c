#include "alloc/buckets.h"

static ta_word link_to(const struct ta_node *leaf, const ta_word *field) {
  return (ta_word)(field - (const ta_word *)leaf->base);
}

/* The last field below `link` in a list whose head is below `link`. */
static ta_word *predecessor(const struct ta_buckets *buckets, const struct ta_node *leaf,
                            size_t words, ta_word link) {
  ta_word *field = ta_buckets_field(leaf, leaf->small[words]);
  ta_word *finger = buckets->finger[words];
  if (finger > field && finger < ta_buckets_field(leaf, link))
    field = finger;
  while (*field != 0 && *field < link)
    field = ta_buckets_field(leaf, *field);
  return field;
}

static void leaf_filled(struct ta_buckets *buckets, struct ta_node *leaf, size_t words) {
  if (buckets->lowest[words] == NULL || leaf->base < buckets->lowest[words]->base)
    buckets->lowest[words] = leaf;
  buckets->filled |= UINT64_C(1) << words;
  for (const struct ta_node *node = leaf; node->parent != NULL; node = node->parent) {
    const unsigned others = node->parent->small[words];
    node->parent->small[words] = (uint16_t)(others | 1U << node->slot);
    if (others != 0)
      break;
  }
}

/* Prefetches the first hole of a bucket's lowest leaf, and the leaf that will follow that one. GCC
 * deletes a function that only prefetches, unless it is inlined. */
static inline __attribute__((always_inline)) void prefetch_from(const struct ta_node *leaf,
                                                                size_t words) {
  __builtin_prefetch(ta_buckets_field(leaf, leaf->small[words]), 1);
  const unsigned later = leaf->parent->small[words] & ~(1U << leaf->slot);
  if (later == 0)
    return;
  const struct ta_node *const next = leaf->parent->child[__builtin_ctz(later)];
  __builtin_prefetch(&next->base);
  __builtin_prefetch(&next->small[words], 1);
}

void ta_buckets_leaf_emptied(struct ta_buckets *buckets, const struct ta_node *leaf, size_t words) {
  struct ta_node *node = leaf->parent;
  for (unsigned slot = leaf->slot; node != NULL; slot = node->slot, node = node->parent) {
    node->small[words] &= (uint16_t) ~(1U << slot);
    if (node->small[words] != 0)
      break;
  }
  if (node == NULL) {
    buckets->lowest[words] = NULL;
    buckets->filled &= ~(UINT64_C(1) << words);
  } else if (buckets->lowest[words] == leaf) {
    while (!ta_node_is_leaf(node))
      node = node->child[__builtin_ctz(node->small[words])];
    buckets->lowest[words] = node;
    prefetch_from(node, words);
  }
}

void ta_buckets_insert(struct ta_buckets *buckets, struct ta_radix *radix, ta_word *hole,
                       size_t words) {
  struct ta_node *leaf = ta_radix_leaf(radix, hole);
  ta_word *field = hole + 1;
  const ta_word link = link_to(leaf, field);
  const ta_word head = leaf->small[words];
  if (head != 0 && head < link) {
    ta_word *before = predecessor(buckets, leaf, words, link);
    *field = *before;
    *before = link;
  } else {
    *field = head;
    leaf->small[words] = (uint16_t)link;
    if (head == 0)
      leaf_filled(buckets, leaf, words);
  }
  buckets->finger[words] = field;
}

void ta_buckets_remove(struct ta_buckets *buckets, struct ta_radix *radix, ta_word *hole,
                       size_t words) {
  struct ta_node *leaf = ta_radix_leaf(radix, hole);
  const ta_word *field = hole + 1;
  const ta_word link = link_to(leaf, field);
  ta_word *before = NULL;
  if (leaf->small[words] != link) {
    before = predecessor(buckets, leaf, words, link);
    *before = *field;
  } else {
    leaf->small[words] = (uint16_t)*field;
    if (*field == 0)
      ta_buckets_leaf_emptied(buckets, leaf, words);
  }
  buckets->finger[words] = before;
}

void ta_buckets_begin_relisting(struct ta_relisting *relisting, struct ta_node *leaf,
                                const ta_word *start) {
  uint64_t sizes = 0;
  for (size_t words = TA_MIN_HOLE_WORDS; words < TA_LARGE_WORDS; words++) {
    relisting->tail[words] = &relisting->head[words];
    sizes |= (uint64_t)(leaf->small[words] != 0) << words;
  }
  relisting->leaf = leaf;
  relisting->sizes = sizes;
  const ta_word last_kept = link_to(leaf, start);
  for (; sizes != 0; sizes &= sizes - 1) {
    const size_t words = (size_t)__builtin_ctzll(sizes);
    ta_word *tail = &relisting->head[words];
    *tail = leaf->small[words];
    while (*tail != 0 && *tail <= last_kept)
      tail = ta_buckets_field(leaf, *tail);
    relisting->tail[words] = tail;
  }
}

void ta_buckets_end_relisting(struct ta_buckets *buckets, struct ta_relisting *relisting) {
  struct ta_node *const leaf = relisting->leaf;
  for (uint64_t sizes = relisting->sizes; sizes != 0; sizes &= sizes - 1) {
    const size_t words = (size_t)__builtin_ctzll(sizes);
    const bool was_empty = leaf->small[words] == 0;
    *relisting->tail[words] = 0;
    leaf->small[words] = (uint16_t)relisting->head[words];
    buckets->finger[words] = leaf->small[words] == 0 ? NULL : relisting->tail[words];
    if (was_empty)
      leaf_filled(buckets, leaf, words);
    else if (leaf->small[words] == 0)
      ta_buckets_leaf_emptied(buckets, leaf, words);
  }
}

void ta_buckets_absorb(struct ta_buckets *buckets, const struct ta_buckets *other) {
  buckets->filled |= other->filled;
  for (size_t words = 0; words < TA_LARGE_WORDS; words++) {
    struct ta_node *const leaf = other->lowest[words];
    if (leaf != NULL &&
        (buckets->lowest[words] == NULL || leaf->base < buckets->lowest[words]->base))
      buckets->lowest[words] = leaf;
    /* A finger that was below all of the bucket's holes may now be among them. */
    buckets->finger[words] = NULL;
  }
}
