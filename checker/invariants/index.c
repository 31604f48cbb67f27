/* The index against the holes that the heap really has: membership, order and cached values.
 *
 * Nodes lie outside the heap, so a pointer to one is followed; the node is then checked before the
 * walk relies on it. Links lie in the heap, and are followed only to a hole not met before.
 * Nothing here calls into alloc/, so it links over any allocator.
 */
#include "checker/invariants/scan.h"

#include "alloc/keys.h"

static const uintptr_t leaf_bytes = (uintptr_t)1 << TA_LEAF_LOG;

struct walk {
  struct ta_scan *scan;
  const struct ta_heap *heap;
  enum ta_colour hole_colour;
  size_t holes, leaf_users;
  size_t first_chunk; /* earlier chunks end below the leaves that are yet to be visited */
  bool met_recent;
  struct bucket {
    const struct ta_node *lowest_leaf;
    const ta_word *lowest_field;
    bool met_finger;
  } buckets[TA_LARGE_WORDS];
};

/* Checks that `link` leads to a real hole that no other link has led to, and clears that hole's
 * bit. */
static bool claim(struct walk *walk, const void *link, uintptr_t address, const char *list) {
  const struct ta_span *span = ta_scan_span(walk->scan, address);
  const ta_word *hole = (const ta_word *)address;
  if (span == NULL || !ta_span_test(span, address) || ta_colour(*hole) != walk->hole_colour)
    return ta_scan_fail(walk->scan, TA_MEMBERSHIP, link,
                        "%s leads to %p, which is no hole, or one that is indexed already", list,
                        (const void *)hole);
  ta_span_flip(span, hole);
  walk->holes++;
  return true;
}

static bool check_bump(struct walk *walk) {
  const struct ta_heap *heap = walk->heap;
  if (heap->bump_words == 0)
    return true;
  if (!claim(walk, &heap->bump, (uintptr_t)heap->bump, "the bump region"))
    return false;
  if (ta_words(*heap->bump) != heap->bump_words)
    return ta_scan_fail(walk->scan, TA_MEMBERSHIP, heap->bump,
                        "the bump region has %zu words, but its header says %zu", heap->bump_words,
                        ta_words(*heap->bump));
  return true;
}

static bool check_largest(const struct walk *walk, const int32_t *cached, int32_t largest) {
  return *cached == largest ||
         ta_scan_fail(walk->scan, TA_MAXIMA, cached,
                      "a slot records %d words as its largest hole, but that has %d", (int)*cached,
                      (int)largest);
}

static bool check_granule(struct walk *walk, const struct ta_node *leaf, unsigned slot) {
  const uintptr_t base = leaf->base + ((uintptr_t)slot << TA_GRANULE_LOG);
  const void *link = &leaf->first[slot];
  uintptr_t floor = base;
  size_t largest = 0;
  for (const ta_word *hole = leaf->first[slot]; hole != NULL; hole = ta_tree_link(hole)) {
    if (!claim(walk, link, (uintptr_t)hole, "a list of the tree"))
      return false;
    const size_t words = ta_words(*hole);
    if ((uintptr_t)hole < floor || ((uintptr_t)hole - base) >> TA_GRANULE_LOG != 0 ||
        ta_holes_listed_words(leaf, words) < TA_LARGE_WORDS)
      return ta_scan_fail(walk->scan, TA_ORDER, link,
                          "the hole of %zu words at %p is out of place in the tree's list for %p",
                          words, (const void *)hole, (const void *)base);
    largest = words > largest ? words : largest;
    floor = (uintptr_t)hole;
    link = hole + 1;
  }
  return check_largest(walk, &leaf->largest[slot], ta_key(largest));
}

static bool check_bucket(struct walk *walk, const struct ta_node *leaf, size_t words) {
  struct bucket *bucket = &walk->buckets[words];
  const void *link = &leaf->small[words];
  ta_word floor = 0;
  for (ta_word distance = leaf->small[words]; distance != 0;) {
    const uintptr_t address = leaf->base + (distance - 1) * sizeof(ta_word);
    if (!claim(walk, link, address, "a bucket"))
      return false;
    const ta_word *hole = (const ta_word *)address;
    if (distance < floor || distance > leaf_bytes / sizeof(ta_word) ||
        ta_holes_listed_words(leaf, ta_words(*hole)) != words)
      return ta_scan_fail(walk->scan, TA_ORDER, link,
                          "the hole of %zu words at %p is out of place in the bucket for %zu",
                          ta_words(*hole), (const void *)hole, words);
    if (bucket->lowest_leaf == NULL) {
      bucket->lowest_leaf = leaf;
      bucket->lowest_field = hole + 1;
    }
    bucket->met_finger |= walk->heap->holes.buckets.finger[words] == hole + 1;
    floor = distance;
    link = hole + 1;
    distance = hole[1];
  }
  return true;
}

static size_t count_chunks_over(struct walk *walk, const struct ta_node *leaf) {
  const struct ta_span *spans = walk->scan->spans;
  const size_t count = walk->scan->view->chunk_count;
  while (walk->first_chunk < count &&
         spans[walk->first_chunk].start + spans[walk->first_chunk].bytes <= leaf->base)
    walk->first_chunk++;
  size_t end = walk->first_chunk;
  while (end < count && spans[end].start < leaf->base + leaf_bytes)
    end++;
  return end - walk->first_chunk;
}

static bool check_users(const struct walk *walk, const struct ta_node *node, size_t users) {
  return (node->users == users && users != 0) ||
         ta_scan_fail(walk->scan, TA_MEMBERSHIP, &node->users,
                      "the node for %p counts %u users, and has %zu", (const void *)node->base,
                      (unsigned)node->users, users);
}

/* Leaves may be missing only inside one block, which starts at the leaf that bridges them. */
static bool check_bridge(const struct walk *walk, const struct ta_node *leaf) {
  const ta_word *const block = (const ta_word *)leaf->base;
  return (ta_scan_span(walk->scan, leaf->base) != NULL && !ta_is_unmarkable_hole(*block) &&
          ta_words(*block) * sizeof *block >= (1 + (size_t)leaf->bridged) * leaf_bytes) ||
         ta_scan_fail(walk->scan, TA_MEMBERSHIP, &leaf->bridged,
                      "the leaf for %p bridges %u others, but no block there covers them",
                      (const void *)block, (unsigned)leaf->bridged);
}

static bool check_leaf(struct walk *walk, const struct ta_node *leaf) {
  walk->met_recent |= leaf == walk->heap->holes.radix.recent;
  walk->leaf_users += leaf->users + (size_t)leaf->bridged;
  if (leaf->bridged != 0 && !check_bridge(walk, leaf))
    return false;
  for (unsigned slot = 0; slot < TA_FANOUT; slot++)
    if ((leaf->first[slot] != NULL || leaf->largest[slot] != 0) && !check_granule(walk, leaf, slot))
      return false;
  for (size_t words = 0; words < TA_LARGE_WORDS; words++)
    if (leaf->small[words] != 0 && !check_bucket(walk, leaf, words))
      return false;
  return check_users(walk, leaf, count_chunks_over(walk, leaf));
}

/* Checks an inner node's cached summaries against those of its children, which have been checked
 * already. */
static bool check_inner(const struct walk *walk, const struct ta_node *node) {
  uint16_t masks[TA_LARGE_WORDS] = {0};
  size_t children = 0;
  for (unsigned slot = 0; slot < TA_FANOUT; slot++) {
    const struct ta_node *child = node->child[slot];
    if (!check_largest(walk, &node->largest[slot], child == NULL ? 0 : ta_keys_max(child->largest)))
      return false;
    if (child == NULL)
      continue;
    children++;
    for (size_t words = 0; words < TA_LARGE_WORDS; words++)
      masks[words] |= (uint16_t)((child->small[words] != 0) << slot);
  }
  for (size_t words = 0; words < TA_LARGE_WORDS; words++)
    if (node->small[words] != masks[words])
      return ta_scan_fail(walk->scan, TA_MAXIMA, &node->small[words],
                          "a node records holes of %zu words in slots %#x, but they are in %#x",
                          words, (unsigned)node->small[words], (unsigned)masks[words]);
  return check_users(walk, node, children);
}

static bool is_root(const struct ta_node *node) {
  return node->parent == NULL && node->shift >= TA_GRANULE_LOG && node->shift < 64 &&
         (node->shift - TA_GRANULE_LOG) % TA_FANOUT_LOG == 0;
}

static bool is_child(const struct ta_node *parent, unsigned slot, const struct ta_node *node) {
  return node->parent == parent && node->slot == slot &&
         node->shift + TA_FANOUT_LOG == parent->shift &&
         node->base == parent->base + ((uintptr_t)slot << parent->shift);
}

/* Visits children before their parent, and so the leaves in address order. */
static bool check_nodes(struct walk *walk) {
  const struct ta_node *node = walk->heap->holes.radix.root;
  if (node != NULL && !is_root(node))
    return ta_scan_fail(walk->scan, TA_ORDER, node, "the root has a parent or an impossible span");
  for (unsigned slot = 0; node != NULL;) {
    const bool leaf = ta_node_is_leaf(node);
    while (!leaf && slot < TA_FANOUT && node->child[slot] == NULL)
      slot++;
    if (!leaf && slot < TA_FANOUT) {
      if (!is_child(node, slot, node->child[slot]))
        return ta_scan_fail(walk->scan, TA_ORDER, &node->child[slot],
                            "slot %u of the node for %p holds a node that belongs elsewhere", slot,
                            (const void *)node->base);
      node = node->child[slot];
      slot = 0;
    } else {
      if (!(leaf ? check_leaf(walk, node) : check_inner(walk, node)))
        return false;
      slot = node->slot + 1U;
      node = node->parent;
    }
  }
  return true;
}

static bool check_all_covered(const struct walk *walk) {
  size_t leaves = 0;
  for (size_t i = 0; i < walk->scan->view->chunk_count; i++) {
    const struct ta_span *span = &walk->scan->spans[i];
    leaves += (span->start + span->bytes - 1) / leaf_bytes - span->start / leaf_bytes + 1;
  }
  return leaves == walk->leaf_users ||
         ta_scan_fail(walk->scan, TA_MEMBERSHIP, &walk->heap->holes.radix.root,
                      "the chunks need %zu leaves, but the index has %zu for them", leaves,
                      walk->leaf_users);
}

static bool check_all_claimed(const struct walk *walk) {
  const struct ta_scan *scan = walk->scan;
  for (size_t i = 0; walk->holes != scan->holes && i < scan->view->chunk_count; i++) {
    const struct ta_chunk_view *chunk = &scan->view->chunks[i];
    for (const ta_word *block = chunk->start; block < chunk->start + chunk->words;
         block += ta_words(*block))
      if (ta_colour(*block) == walk->hole_colour && ta_span_test(&scan->spans[i], (uintptr_t)block))
        return ta_scan_fail(
            scan, TA_MEMBERSHIP, block,
            "a hole of %zu words is in no bucket, nor the tree, nor the bump region",
            ta_words(*block));
  }
  return true;
}

static bool check_shortcuts(const struct walk *walk) {
  const struct ta_buckets *buckets = &walk->heap->holes.buckets;
  const struct ta_radix *radix = &walk->heap->holes.radix;
  uint64_t filled = 0;
  for (size_t words = 0; words < TA_LARGE_WORDS; words++) {
    const struct bucket *bucket = &walk->buckets[words];
    if (buckets->lowest[words] != bucket->lowest_leaf)
      return ta_scan_fail(walk->scan, TA_MAXIMA, &buckets->lowest[words],
                          "the bucket for %zu words starts at the node %p, not at its lowest, %p",
                          words, (const void *)buckets->lowest[words],
                          (const void *)bucket->lowest_leaf);
    if (bucket->lowest_leaf == NULL)
      continue;
    filled |= UINT64_C(1) << words;
    if (!bucket->met_finger && (uintptr_t)buckets->finger[words] > (uintptr_t)bucket->lowest_field)
      return ta_scan_fail(walk->scan, TA_MAXIMA, &buckets->finger[words],
                          "the finger for %zu words, %p, is neither in its bucket nor below it",
                          words, (const void *)buckets->finger[words]);
  }
  if (buckets->filled != filled)
    return ta_scan_fail(walk->scan, TA_MAXIMA, &buckets->filled,
                        "the mask of filled buckets is %#llx, not %#llx",
                        (unsigned long long)buckets->filled, (unsigned long long)filled);
  if (radix->root != NULL && !walk->met_recent)
    return ta_scan_fail(walk->scan, TA_MAXIMA, &radix->recent,
                        "the leaf last looked up, %p, is not in the index",
                        (const void *)radix->recent);
  return true;
}

bool ta_check_index(struct ta_scan *scan, enum ta_colour hole_colour) {
  struct walk walk = {.scan = scan, .heap = scan->view->tree, .hole_colour = hole_colour};
  return check_bump(&walk) && check_nodes(&walk) && check_all_covered(&walk) &&
         check_all_claimed(&walk) && check_shortcuts(&walk);
}
