/* The index of one space against the holes that a walk of the space has met. */
#include "alloc/keys.h"
#include "fuzz/domains/model/model.h"

struct walk {
  const struct ta_heap *heap;
  bool (*claim)(const ta_word *);
  size_t holes;
  bool met_recent;
  struct bucket {
    const struct ta_node *lowest_leaf;
    bool has_finger; /* at one of its holes, or below them all */
  } buckets[TA_LARGE_WORDS];
};

/* `hole` must lie in [floor, end). */
static void meet(struct walk *walk, const ta_word *hole, uintptr_t floor, uintptr_t end) {
  if ((uintptr_t)hole < floor || (uintptr_t)hole >= end || !walk->claim(hole))
    model_fail("the index has %p, which is no hole, or out of place", (const void *)hole);
  walk->holes++;
}

static void check_granule(struct walk *walk, const struct ta_node *leaf, unsigned slot) {
  uintptr_t floor = leaf->base + ((uintptr_t)slot << TA_GRANULE_LOG);
  const uintptr_t end = floor + ((uintptr_t)1 << TA_GRANULE_LOG);
  size_t largest = 0;
  for (const ta_word *hole = leaf->first[slot]; hole != NULL; hole = ta_tree_link(hole)) {
    meet(walk, hole, floor, end);
    if (ta_words(*hole) < TA_LARGE_WORDS)
      model_fail("the tree has the small hole at %p", (const void *)hole);
    largest = ta_words(*hole) > largest ? ta_words(*hole) : largest;
    floor = (uintptr_t)hole;
  }
  if (leaf->largest[slot] != ta_key(largest))
    model_fail("the leaf for %p has a wrong maximum", (const void *)leaf->base);
}

static void check_bucket(struct walk *walk, const struct ta_node *leaf, size_t words) {
  struct bucket *const bucket = &walk->buckets[words];
  const uintptr_t finger = (uintptr_t)walk->heap->holes.buckets.finger[words];
  uintptr_t floor = leaf->base;
  for (ta_word link = leaf->small[words]; link != 0; link = *ta_buckets_field(leaf, link)) {
    const ta_word *const hole = ta_buckets_field(leaf, link) - 1;
    meet(walk, hole, floor, leaf->base + TA_SLAB_BYTES);
    if (ta_words(*hole) != words)
      model_fail("the hole at %p is in the wrong bucket", (const void *)hole);
    if (bucket->lowest_leaf == NULL)
      *bucket = (struct bucket){leaf, finger <= (uintptr_t)hole};
    bucket->has_finger |= finger == (uintptr_t)(hole + 1);
    floor = (uintptr_t)hole;
  }
}

static void check_leaf(struct walk *walk, const struct ta_node *leaf) {
  walk->met_recent |= leaf == walk->heap->holes.radix.recent;
  for (unsigned slot = 0; slot < TA_FANOUT; slot++)
    check_granule(walk, leaf, slot);
  for (size_t words = 0; words < TA_LARGE_WORDS; words++)
    check_bucket(walk, leaf, words);
}

static void check_inner(const struct ta_node *node) {
  uint16_t masks[TA_LARGE_WORDS] = {0};
  bool is_right = true;
  size_t children = 0;
  for (unsigned slot = 0; slot < TA_FANOUT; slot++) {
    const struct ta_node *const child = node->child[slot];
    is_right &= node->largest[slot] == (child == NULL ? 0 : ta_keys_max(child->largest));
    if (child == NULL)
      continue;
    children++;
    is_right &= child->parent == node && child->slot == slot &&
                child->base == node->base + ((uintptr_t)slot << node->shift);
    for (size_t words = 0; words < TA_LARGE_WORDS; words++)
      masks[words] |= (uint16_t)((child->small[words] != 0) << slot);
  }
  for (size_t words = 0; words < TA_LARGE_WORDS; words++)
    is_right &= node->small[words] == masks[words];
  if (!is_right || node->users != children)
    model_fail("the node for %p is wrong about its children", (const void *)node->base);
}

void model_check_index(const struct ta_heap *heap, size_t holes, bool (*claim)(const ta_word *)) {
  struct walk walk = {.heap = heap, .claim = claim};
  if (heap->bump_words != 0) {
    meet(&walk, heap->bump, 0, UINTPTR_MAX);
    if (ta_words(*heap->bump) != heap->bump_words)
      model_fail("the bump region disagrees with its header");
  }
  const struct ta_radix *const radix = &heap->holes.radix;
  for (const struct ta_node *node = radix->root; node != NULL; node = ta_radix_next(node)) {
    if (ta_node_is_leaf(node))
      check_leaf(&walk, node);
    else
      check_inner(node);
  }
  if (walk.holes != holes)
    model_fail("the index has %zu of %zu holes", walk.holes, holes);
  if (radix->root != NULL && !walk.met_recent)
    model_fail("the leaf last looked up is not in the index");
  for (size_t words = 0; words < TA_LARGE_WORDS; words++) {
    const struct bucket *const bucket = &walk.buckets[words];
    const bool is_filled = bucket->lowest_leaf != NULL;
    if (heap->holes.buckets.lowest[words] != bucket->lowest_leaf ||
        (heap->holes.buckets.filled >> words & 1) != is_filled || bucket->has_finger != is_filled)
      model_fail("the bucket for %zu words has a wrong shortcut", words);
  }
}
