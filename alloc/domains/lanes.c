#include "alloc/domains/lanes.h"

enum { MOST_DISSOLVED = 16, MOST_VISITED = 1024 };

bool ta_lanes_claim(struct ta_heap *heap, ta_word *hole, size_t words) {
  ta_word *const end = hole + ta_words(*hole);
  ta_word *const slab =
      (ta_word *)(((uintptr_t)hole + TA_LEAF_BYTES - 1) & -(uintptr_t)TA_LEAF_BYTES);
  ta_word *const slab_end = slab + TA_LEAF_WORDS;
  if (slab_end > end)
    return false;
  ta_holes_remove(&heap->holes, hole);
  heap->free_words -= ta_words(*hole);
  ta_radix_leaf(&heap->holes.radix, slab)->lane_words = (uint8_t)words;
  if (hole < slab)
    ta_heap_add_free(heap, hole, (size_t)(slab - hole));
  ta_heap_add_free(heap, slab, TA_LEAF_WORDS);
  if (slab_end < end)
    ta_heap_add_free(heap, slab_end, (size_t)(end - slab_end));
  return true;
}

bool ta_lanes_claim_any(struct ta_heap *heap, size_t words) {
  if (heap->bump_words >= TA_LEAF_WORDS)
    ta_heap_close_bump(heap);
  /* Holes of one to two slabs may lie across a boundary, so only the lowest of those is tried. */
  for (size_t slabs = 1; slabs <= 2; slabs++) {
    ta_word *const hole = ta_tree_lowest_fit(&heap->holes.radix, slabs * TA_LEAF_WORDS);
    if (hole != NULL && ta_lanes_claim(heap, hole, words))
      return true;
  }
  return false;
}

static void dissolve(struct ta_holes *holes, struct ta_node *leaf) {
  const size_t lane_words = leaf->lane_words;
  leaf->lane_words = 0;
  for (ta_word link = leaf->small[lane_words]; link != 0;) {
    ta_word *const hole = ta_buckets_field(leaf, link) - 1;
    link = hole[1];
    if (ta_words(*hole) > lane_words) {
      ta_buckets_remove(&holes->buckets, &holes->radix, hole, lane_words);
      ta_holes_insert(holes, hole, ta_words(*hole));
    }
  }
}

uintptr_t ta_lanes_dissolve_some(struct ta_heap *heap, uintptr_t address) {
  for (size_t visited = 0, dissolved = 0; visited < MOST_VISITED && dissolved < MOST_DISSOLVED;
       visited++) {
    struct ta_node *const leaf = ta_radix_leaf_from(&heap->holes.radix, address);
    if (leaf == NULL)
      return UINTPTR_MAX;
    address = leaf->base + TA_LEAF_BYTES;
    if (leaf->lane_words != 0 && leaf->small[leaf->lane_words] != 0) {
      dissolve(&heap->holes, leaf);
      dissolved++;
    }
  }
  return address;
}

void ta_lanes_dissolve_all(struct ta_heap *heap) {
  for (struct ta_node *node = heap->holes.radix.root; node != NULL; node = ta_radix_next(node))
    if (node->lane_words != 0)
      dissolve(&heap->holes, node);
}
