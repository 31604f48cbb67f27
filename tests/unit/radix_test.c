#include "tests/unit/rig.h"

static struct ta_radix *const radix = &rig.heap.holes.radix;

static size_t count_nodes(void) {
  size_t count = 0;
  for (const struct ta_node *node = radix->root; node != NULL; node = ta_radix_next(node))
    count++;
  return count;
}

static void assert_covered(const ta_word *address) {
  const struct ta_node *leaf = ta_radix_leaf(radix, address);
  assert_true(ta_node_is_leaf(leaf));
  assert_int_equal(leaf->base, (uintptr_t)address >> TA_LEAF_LOG << TA_LEAF_LOG);
}

TEST(a_chunk_within_a_leaf_needs_one_node) {
  rig_grow(rig.space, LEAF_WORDS);
  assert_int_equal(rig.nodes, 1);
  assert_covered(rig.space + LEAF_WORDS - 1);
  rig_check();
}

TEST(an_unaligned_chunk_covers_every_leaf_that_it_touches) {
  rig_grow(rig.space + LEAF_WORDS - 1, LEAF_WORDS + 2);
  assert_int_equal(rig.nodes, 3 + 1);
  for (size_t leaf = 0; leaf < 3; leaf++)
    assert_covered(rig.space + leaf * LEAF_WORDS);
  rig_check();
}

TEST(a_shared_leaf_stays_until_its_last_chunk_goes) {
  rig_grow(rig.space + 3, 100);
  rig_grow(rig.space + 200, 100);
  assert_int_equal(rig.nodes, 1);
  rig_remove_chunk(0);
  rig_check();
  rig_remove_chunk(0);
  assert_int_equal(rig.nodes, 0);
  assert_null(radix->root);
}

TEST(raising_the_root_keeps_the_holes_below_it) {
  LAYOUT(rig.space + SPACE_WORDS / 2, FREE(3), LIVE(2), FREE(LARGE + 5));
  rig_grow(rig.space, 2);
  rig_check();
  rig_grow(rig.space + SPACE_WORDS - 2, 2);
  rig_check();
  assert_int_equal(count_nodes(), rig.nodes);
  assert_ptr_equal(ta_tree_lowest_fit(radix, LARGE + 5), rig.at[2]);
}

/* Covering never touches the addresses, so they need not exist. */
TEST(ranges_can_be_at_both_ends_of_the_address_space) {
  const ta_word *const low = (const ta_word *)4096;
  const ta_word *const high = (const ta_word *)((uintptr_t)1 << 63);
  assert_true(ta_radix_cover(radix, low, low + 10));
  assert_true(ta_radix_cover(radix, high, high + 10));
  assert_covered(low);
  assert_covered(high);
  ta_radix_uncover(radix, high, high + 10);
  assert_covered(low);
  ta_radix_uncover(radix, low, low + 10);
}

/* Returns how many attempts failed. */
static size_t fail_at_each_node(ta_word *start, size_t words) {
  for (size_t failures = 0;; failures++) {
    rig.nodes_left = failures;
    if (ta_heap_add_chunk(&rig.heap, start, words)) {
      ta_heap_remove_chunk(&rig.heap, start, words);
      rig.nodes_left = SIZE_MAX;
      return failures;
    }
    assert_int_equal(count_nodes(), rig.nodes);
    rig_check();
  }
}

TEST(a_first_chunk_that_fails_at_any_node_leaves_nothing) {
  const size_t leaves = TA_FANOUT + 2;
  assert_int_equal(fail_at_each_node(rig.space + 5, (leaves - 1) * LEAF_WORDS), leaves + 3);
  assert_null(radix->root);
}

TEST(a_later_chunk_that_fails_at_any_node_leaves_the_others_whole) {
  ta_word *const middle = rig.space + SPACE_WORDS / 2;
  LAYOUT(middle, FREE(2), LIVE(2), FREE(LARGE));
  assert_true(fail_at_each_node(middle + LEAF_WORDS / 2, 3 * LEAF_WORDS) >= 3);
  assert_true(fail_at_each_node(rig.space + LEAF_WORDS - 1, 2 * LEAF_WORDS) >= 3);
  assert_true(fail_at_each_node(middle + SPACE_WORDS / 4 - LEAF_WORDS, 2 * LEAF_WORDS) >= 2);
  assert_ptr_equal(rig_allocate(LARGE, MODEL_RECORD), rig.at[2]);
  rig_check();
}

TEST(clearing_forgets_holes_but_keeps_nodes) {
  LAYOUT(rig.space, FREE(2), LIVE(2), FREE(3 * LEAF_WORDS));
  const size_t nodes = rig.nodes;
  ta_radix_clear(radix);
  assert_null(ta_tree_lowest_fit(radix, LARGE));
  assert_int_equal(radix->root->small[2], 0);
  assert_int_equal(count_nodes(), nodes);
}

/* Covering touches no memory, so these need not be mapped. arm64's malloc may tag the top byte. */
TEST(addresses_of_every_width_are_told_apart) {
  const unsigned bits[] = {17, 39, 42, 47, 48, 52, 60, 64};
  const ta_word *starts[COUNT(bits)];
  for (size_t i = 0; i < COUNT(bits); i++) {
    starts[i] = (const ta_word *)((UINTPTR_MAX >> (64 - bits[i]) & -sizeof(ta_word)) -
                                  LEAF_WORDS * sizeof(ta_word));
    assert_true(ta_heap_add_chunk(&rig.heap, starts[i], 1));
  }
  for (size_t i = 0; i < COUNT(bits); i++) {
    assert_covered(starts[i]);
    ta_heap_remove_chunk(&rig.heap, starts[i], 1);
  }
}

/* For tests that only cover: the leaf with this number, which need not be mapped. */
static const ta_word *leaf_at(size_t number) {
  return rig.space + number * LEAF_WORDS;
}

static void cover_leaf(struct ta_radix *tree, size_t number) {
  assert_true(ta_radix_cover(tree, leaf_at(number), leaf_at(number + 1)));
}

static void uncover_leaf(struct ta_radix *tree, size_t number) {
  ta_radix_uncover(tree, leaf_at(number), leaf_at(number + 1));
}

static const ta_word *leaf_from(const ta_word *address) {
  const struct ta_node *const leaf = ta_radix_leaf_from(radix, (uintptr_t)address);
  return leaf == NULL ? NULL : (const ta_word *)leaf->base;
}

TEST(the_leaf_from_an_address_is_its_own_or_the_next_above) {
  const size_t numbers[] = {17, 18, 31, 32, 300, 70000};
  assert_null(leaf_from(NULL));
  for (size_t count = 1; count <= COUNT(numbers); count++) {
    cover_leaf(radix, numbers[count - 1]);
    assert_ptr_equal(leaf_from(NULL), leaf_at(numbers[0]));
    for (size_t i = 0; i < count; i++) {
      assert_ptr_equal(leaf_from(leaf_at(numbers[i])), leaf_at(numbers[i]));
      assert_ptr_equal(leaf_from(leaf_at(numbers[i] + 1) - 1), leaf_at(numbers[i]));
      assert_ptr_equal(leaf_from(leaf_at(numbers[i] + 1)),
                       i + 1 < count ? leaf_at(numbers[i + 1]) : NULL);
    }
    assert_null(leaf_from((const ta_word *)-sizeof(ta_word)));
  }
  for (size_t i = 0; i < COUNT(numbers); i++)
    uncover_leaf(radix, numbers[i]);
}

TEST(aligning_that_fails_at_any_node_leaves_both_trees_whole) {
  struct ta_radix other = {.source = radix->source};
  LAYOUT(rig.space, FREE(2), LIVE(2), FREE(LARGE));
  cover_leaf(&other, 70000);
  size_t failures = 0;
  for (rig.nodes_left = 0; !ta_radix_align(radix, &other); rig.nodes_left = 1) {
    failures++;
    rig_check();
  }
  assert_int_equal(failures, 2 * 5);
  assert_int_equal(radix->root->base, other.root->base);
  assert_int_equal(radix->root->shift, other.root->shift);
  rig_check();
  uncover_leaf(&other, 70000);
}

/* Chunks go at random to the rig's heap or to another, which the first then absorbs. Either may get
 * none. */
TEST(an_absorbed_index_is_as_if_its_chunks_had_been_added) {
  for (uint64_t seed = 0; seed < 40; seed++) {
    rig_teardown(NULL);
    rig_setup(NULL);
    rig.seed = seed;
    struct ta_heap other;
    uintptr_t other_last_hole;
    ta_heap_init(&other, radix->source, &other_last_hole);
    for (size_t chunks = seed % 8, number = 0; chunks > 0; chunks--) {
      number += 1 + rig_random(rig_random(2) == 0 ? 3 : 60);
      ta_word *const start = rig.space + number * LEAF_WORDS;
      const size_t words = 2 + rig_random(rig_random(2) == 0 ? 3 : LEAF_WORDS - 2);
      struct ta_heap *const heap = rig_random(2) == 0 ? &rig.heap : &other;
      rig_add_chunk(start, words);
      ta_heap_remove_chunk(&rig.heap, start, words);
      assert_true(ta_heap_add_chunk(heap, start, words));
      ta_heap_add_free(heap, start, words);
    }
    assert_true(ta_radix_align(radix, &other.holes.radix));
    rig.nodes_left = 0;
    ta_heap_absorb(&rig.heap, &other);
    rig_check();
    assert_int_equal(count_nodes(), rig.nodes);
    assert_true(other.holes.radix.root == NULL && other.free_words == 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      RIG_TEST(a_chunk_within_a_leaf_needs_one_node),
      RIG_TEST(an_unaligned_chunk_covers_every_leaf_that_it_touches),
      RIG_TEST(a_shared_leaf_stays_until_its_last_chunk_goes),
      RIG_TEST(raising_the_root_keeps_the_holes_below_it),
      RIG_TEST(ranges_can_be_at_both_ends_of_the_address_space),
      RIG_TEST(a_first_chunk_that_fails_at_any_node_leaves_nothing),
      RIG_TEST(a_later_chunk_that_fails_at_any_node_leaves_the_others_whole),
      RIG_TEST(clearing_forgets_holes_but_keeps_nodes),
      RIG_TEST(addresses_of_every_width_are_told_apart),
      RIG_TEST(the_leaf_from_an_address_is_its_own_or_the_next_above),
      RIG_TEST(aligning_that_fails_at_any_node_leaves_both_trees_whole),
      RIG_TEST(an_absorbed_index_is_as_if_its_chunks_had_been_added),
  };
  return cmocka_run_group_tests_name("radix", tests, NULL, NULL);
}
