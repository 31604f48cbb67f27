#include "alloc/tree.h"

#include "alloc/keys.h"

enum { GRANULES_AHEAD = 2 };

static ta_word **link_field(ta_word *hole) {
  return (ta_word **)(hole + 1);
}

void ta_tree_insert(struct ta_radix *radix, ta_word *hole) {
  radix->known_words = 0;
  struct ta_node *node = ta_radix_leaf(radix, hole);
  unsigned slot = ta_node_slot(node, (uintptr_t)hole);
  ta_word **link = &node->first[slot];
  while (*link != NULL && *link < hole)
    link = link_field(*link);
  *link_field(hole) = *link;
  *link = hole;

  const int32_t key = ta_key(ta_words(*hole));
  while (node != NULL && node->largest[slot] < key) {
    node->largest[slot] = key;
    slot = node->slot;
    node = node->parent;
  }
}

static int32_t largest_in_list(const ta_word *hole) {
  size_t largest = 0;
  for (; hole != NULL; hole = ta_tree_link(hole))
    largest = ta_words(*hole) > largest ? ta_words(*hole) : largest;
  return ta_key(largest);
}

void ta_tree_remove(struct ta_radix *radix, const ta_word *hole) {
  radix->known_words = 0;
  struct ta_node *node = ta_radix_leaf(radix, hole);
  const unsigned granule = ta_node_slot(node, (uintptr_t)hole);
  ta_word **link = &node->first[granule];
  while (*link != hole)
    link = link_field(*link);
  *link = ta_tree_link(hole);

  /* Only the maxima that this hole set can fall. */
  const int32_t key = ta_key(ta_words(*hole));
  if (node->largest[granule] != key)
    return;
  int32_t largest = largest_in_list(node->first[granule]);
  unsigned slot = granule;
  for (; node->parent != NULL && node->parent->largest[node->slot] == key; node = node->parent) {
    const int32_t others = ta_keys_max_but(node->largest, slot);
    node->largest[slot] = largest;
    largest = others > largest ? others : largest;
    slot = node->slot;
  }
  node->largest[slot] = largest;
}

void ta_tree_take(struct ta_radix *radix, const ta_word *hole) {
  const struct ta_node *const leaf = ta_radix_leaf(radix, hole);
  const unsigned own = ta_node_slot(leaf, (uintptr_t)hole);
  /* The keys are read first, because a wide load would have to wait for the removal's store. */
  unsigned granules = ta_keys_at_least(leaf->largest, 1);
  ta_tree_remove(radix, hole);
  if (leaf->first[own] == NULL)
    granules &= ~(1U << own);
  for (unsigned i = 0; i < GRANULES_AHEAD && granules != 0; i++, granules &= granules - 1)
    __builtin_prefetch(leaf->first[__builtin_ctz(granules)], 1);
}

static ta_word *first_in_list(ta_word *hole, int32_t key) {
  while (hole != NULL && ta_words(*hole) < (size_t)key)
    hole = ta_tree_link(hole);
  return hole;
}

/* The lowest hole that reaches `key` below one of `slots`, each of which has such a hole. */
static ta_word *descend(struct ta_radix *radix, struct ta_node *node, unsigned slots, int32_t key) {
  while (!ta_node_is_leaf(node)) {
    node = node->child[__builtin_ctz(slots)];
    slots = ta_keys_at_least(node->largest, key);
  }
  radix->recent = node;
  return first_in_list(node->first[__builtin_ctz(slots)], key);
}

static ta_word *next_by_key(struct ta_radix *radix, const ta_word *hole, int32_t key) {
  ta_word *next = first_in_list(ta_tree_link(hole), key);
  if (next != NULL)
    return next;
  for (struct ta_node *node = ta_radix_leaf(radix, hole); node != NULL; node = node->parent) {
    const unsigned later = ~1U << ta_node_slot(node, (uintptr_t)hole);
    const unsigned slots = ta_keys_at_least(node->largest, key) & later;
    if (slots != 0)
      return descend(radix, node, slots, key);
  }
  return NULL;
}

ta_word *ta_tree_next_fit(struct ta_radix *radix, const ta_word *hole, size_t words) {
  ta_word *next = next_by_key(radix, hole, ta_key(words));
  while (next != NULL && ta_words(*next) < words)
    next = next_by_key(radix, next, ta_key(words));
  return next;
}

static ta_word *search(struct ta_radix *radix, size_t words) {
  if (radix->root == NULL)
    return NULL;
  const int32_t key = ta_key(words);
  const unsigned slots = ta_keys_at_least(radix->root->largest, key);
  if (slots == 0)
    return NULL;
  ta_word *hole = descend(radix, radix->root, slots, key);
  return ta_words(*hole) >= words ? hole : ta_tree_next_fit(radix, hole, words);
}

ta_word *ta_tree_lowest_fit(struct ta_radix *radix, size_t words) {
  if (words != radix->known_words)
    ta_tree_note_fit(radix, search(radix, words), words);
  return radix->known_fit;
}

ta_word *ta_tree_ending_at(const struct ta_radix *radix, const ta_word *end, size_t words) {
  for (const ta_word *start = end; start + words > end;) {
    start -= TA_LEAF_WORDS;
    const struct ta_node *const leaf = ta_radix_leaf_from(radix, (uintptr_t)start);
    if (leaf == NULL || leaf->base != (uintptr_t)start)
      return NULL;
    for (unsigned granule = TA_FANOUT; granule-- > 0;) {
      ta_word *hole = leaf->first[granule];
      if (hole == NULL)
        continue;
      while (ta_tree_link(hole) != NULL)
        hole = ta_tree_link(hole);
      return hole + ta_words(*hole) == end ? hole : NULL;
    }
  }
  return NULL;
}
