/* Each invariant, broken on purpose, and the odd states that are no fault. */
#include "tests/unit/rig.h"

#include <string.h>

enum { CLOSURE_TAG = 247, INFIX_TAG = 249, STRING_TAG = 252 };

/* The pieces of the heap that every test starts from. LAST_HOLE is in a second leaf. */
enum { HOLDER, SMALL, TARGET, SMALL_2, GARBAGE, HOLE, BETWEEN, HOLE_2, LONG, LAST_HOLE, END };

static ta_word **const at = rig.at;
static struct ta_buckets *const buckets = &rig.heap.holes.buckets;
static struct ta_heap_view view;
static struct ta_violation violation;
static struct ta_node *root, *leaf;
static const ta_word *special;
static enum ta_role special_role;

static enum ta_role role(const ta_word *block) {
  return block == special ? special_role : TA_ORDINARY;
}

static void give_role(const ta_word *block, enum ta_role new_role) {
  special = block;
  special_role = new_role;
  view.role = role;
}

static void assert_sound(void) {
  if (ta_check_heap(&view, &violation) != TA_SOUND)
    fail_msg("%s: %s", ta_invariant_name(violation.invariant), violation.detail);
}

static void assert_broken(const char *name, const void *address) {
  assert_int_equal(ta_check_heap(&view, &violation), TA_VIOLATED);
  assert_string_equal(ta_invariant_name(violation.invariant), name);
  assert_ptr_equal(violation.address, address);
  assert_in_range(strlen(violation.detail), 10, sizeof violation.detail - 2);
}

/* Sees the check name a wrong value in one place, and puts the right one back. */
#define BREAK(place, wrong, name, culprit)                                                         \
  do {                                                                                             \
    const __typeof__(place) right = (place);                                                       \
    (place) = (wrong);                                                                             \
    const enum ta_verdict verdict = ta_check_heap(&view, &violation);                              \
    (place) = right;                                                                               \
    assert_int_equal(verdict, TA_VIOLATED);                                                        \
    assert_string_equal(ta_invariant_name(violation.invariant), name);                             \
    assert_ptr_equal(violation.address, culprit);                                                  \
  } while (0)

static void look(void) {
  view = model_view(&rig.model, &rig.heap, rig.heap.free_words);
  assert_sound();
}

static void start(void) {
  LAYOUT(rig.space + 8, LIVE(8), FREE(3), LIVE(8), FREE(3), DEAD(4), FREE(LARGE), LIVE(4),
         FREE(LARGE + 1), LIVE(LEAF_WORDS), FREE(3), LIVE(4));
  root = rig.heap.holes.radix.root;
  leaf = ta_radix_leaf(&rig.heap.holes.radix, at[HOLDER]);
  look();
}

static void start_sweeping(size_t steps) {
  start();
  rig_begin_sweep();
  rig_sweep(steps);
  look();
}

static ta_word value_of(const ta_word *block) {
  return (ta_word)(block + 1);
}

TEST(tiling_needs_well_formed_headers) {
  start();
  BREAK(*at[END], ta_header(5, TA_WHITE, 0), "tiling", at[END]);
  BREAK(*at[END], ~(ta_word)0, "tiling", at[END]);
  BREAK(*at[END], ta_header(1, TA_WHITE, 7), "tiling", at[END]);
  BREAK(*at[SMALL], ta_hole_header(1), "tiling", at[SMALL]);
  BREAK(*at[SMALL], ta_header(3, TA_BLUE, 1), "tiling", at[SMALL]);
}

TEST(tiling_needs_the_cursor_at_a_header) {
  start_sweeping(1);
  BREAK(view.cursor, at[SMALL] + 1, "tiling", at[SMALL] + 1);
}

TEST(tiling_needs_the_chunks_in_order) {
  start();
  const struct ta_chunk_view chunks[] = {{at[END], 4}, {at[HOLDER], 8}};
  view.chunks = chunks;
  view.chunk_count = COUNT(chunks);
  assert_broken("tiling", at[HOLDER]);
}

TEST(a_violation_gives_the_block_and_its_neighbours) {
  start();
  BREAK(at[TARGET][3], value_of(at[HOLE]), "dangling-field", &at[TARGET][3]);
  assert_ptr_equal(violation.block, at[TARGET]);
  assert_ptr_equal(violation.previous, at[SMALL]);
  assert_ptr_equal(violation.next, at[SMALL_2]);
  BREAK(*at[HOLDER], ~(ta_word)0, "tiling", at[HOLDER]);
  assert_ptr_equal(violation.block, at[HOLDER]);
  assert_true(violation.previous == NULL && violation.next == NULL);
  BREAK(buckets->filled, 0, "maxima", &buckets->filled);
  assert_null(violation.block);
}

TEST(colours_between_cycles_are_white_but_for_fillers) {
  start();
  BREAK(*at[TARGET], *at[TARGET] | TA_BLACK, "colours", at[TARGET]);
  model_split(&rig.model, 0, 7, MODEL_FILLER);
  assert_sound();
}

TEST(colours_are_never_grey) {
  start();
  view.phase = TA_MARKING;
  *at[HOLDER] |= TA_BLACK;
  assert_sound();
  BREAK(*at[TARGET], *at[TARGET] | TA_GREY, "colours", at[TARGET]);
}

TEST(colours_behind_the_sweeper_are_white) {
  start_sweeping(1);
  BREAK(*at[HOLDER], *at[HOLDER] | TA_BLACK, "colours", at[HOLDER]);
}

TEST(coalesced_forbids_free_space_after_a_hole) {
  start();
  BREAK(*at[BETWEEN], TA_FRAGMENT, "coalesced", at[BETWEEN]);
  ta_heap_add_free(&rig.heap, at[BETWEEN], 4);
  view.free_words = rig.heap.free_words;
  assert_broken("coalesced", at[BETWEEN]);
  view.tree = NULL;
  assert_sound();
}

TEST(free_total_is_the_sum_of_the_holes) {
  start();
  BREAK(view.free_words, view.free_words + 1, "free-total", NULL);
  BREAK(rig.heap.free_words, rig.heap.free_words - 1, "free-total", &rig.heap.free_words);
  view.tree = NULL;
  view.white_remnants = true;
  BREAK(view.free_words, view.free_words - 1, "free-total", NULL);
  view.free_words++;
  assert_sound();
}

TEST(membership_misses_a_hole_that_is_not_indexed) {
  start();
  ta_holes_remove(&rig.heap.holes, at[SMALL_2]);
  assert_broken("membership", at[SMALL_2]);
}

TEST(membership_allows_links_only_to_holes_and_once) {
  start();
  BREAK(at[HOLE][1], (ta_word)at[TARGET], "membership", &at[HOLE][1]);
  BREAK(at[HOLE][1], 0x10, "membership", &at[HOLE][1]);
  BREAK(at[HOLE][1], (ta_word)at[HOLE_2] + 1, "membership", &at[HOLE][1]);
  BREAK(at[HOLE_2][1], (ta_word)at[HOLE], "membership", &at[HOLE_2][1]);
  BREAK(at[SMALL_2][1], leaf->small[3], "membership", &at[SMALL_2][1]);
  BREAK(at[SMALL][1], ~(ta_word)0, "membership", &at[SMALL][1]);
}

TEST(membership_covers_the_bump_region) {
  start();
  rig_allocate(5, MODEL_RECORD);
  look();
  BREAK(rig.heap.bump_words, rig.heap.bump_words + 1, "membership", rig.heap.bump);
  BREAK(rig.heap.bump, at[TARGET], "membership", &rig.heap.bump);
  ta_holes_insert(&rig.heap.holes, rig.heap.bump, rig.heap.bump_words);
  assert_broken("membership", &leaf->small[LARGE - 5]);
}

TEST(membership_covers_the_quarantine) {
  start();
  *at[TARGET] = ta_header(8, TA_WHITE, TA_ABSTRACT_TAG);
  give_role(at[TARGET], TA_QUARANTINED);
  assert_broken("membership", NULL);
  view.quarantine_words = 8;
  assert_sound();
  BREAK(*at[TARGET], *at[TARGET] | TA_BLACK, "colours", at[TARGET]);
  BREAK(at[HOLDER][1], value_of(at[TARGET]), "dangling-field", &at[HOLDER][1]);
}

TEST(membership_needs_the_index_to_cover_the_chunks) {
  start();
  BREAK(leaf->users, 2, "membership", &leaf->users);
  BREAK(root->users, 1, "membership", &root->users);
  const struct ta_chunk_view chunks[] = {view.chunks[0], {rig.space + 4 * LEAF_WORDS, 1}};
  view.chunks = chunks;
  view.chunk_count = COUNT(chunks);
  assert_broken("membership", &rig.heap.holes.radix.root);
}

TEST(order_holds_in_the_tree) {
  start();
  BREAK(at[HOLE][1], (ta_word)at[SMALL], "order", &at[HOLE][1]);
  leaf->first[0] = at[HOLE_2];
  at[HOLE_2][1] = (ta_word)at[HOLE];
  at[HOLE][1] = 0;
  assert_broken("order", &at[HOLE_2][1]);
}

TEST(order_holds_in_the_buckets) {
  start();
  BREAK(leaf->small[2], leaf->small[3], "order", &leaf->small[2]);
  BREAK(at[SMALL_2][1], (ta_word)(at[LAST_HOLE] + 1 - rig.space), "order", &at[SMALL_2][1]);
  at[SMALL_2][1] = leaf->small[3];
  leaf->small[3] = (uint16_t)at[SMALL][1];
  at[SMALL][1] = 0;
  assert_broken("order", &at[SMALL_2][1]);
}

TEST(order_holds_among_the_nodes) {
  start();
  BREAK(leaf->slot, 5, "order", &root->child[0]);
  BREAK(root->child[5], root, "order", &root->child[5]);
  BREAK(root->parent, leaf, "order", root);
}

TEST(maxima_are_exact_at_every_level) {
  start();
  BREAK(leaf->largest[0], TA_LARGE_WORDS, "maxima", &leaf->largest[0]);
  BREAK(leaf->largest[5], TA_LARGE_WORDS, "maxima", &leaf->largest[5]);
  BREAK(root->largest[0], TA_LARGE_WORDS + 2, "maxima", &root->largest[0]);
  BREAK(root->small[3], 1, "maxima", &root->small[3]);
}

TEST(maxima_include_the_shortcuts) {
  start();
  BREAK(buckets->lowest[3], root->child[1], "maxima", &buckets->lowest[3]);
  BREAK(buckets->filled, buckets->filled | 1U << 4, "maxima", &buckets->filled);
  BREAK(buckets->finger[3], at[TARGET] + 1, "maxima", &buckets->finger[3]);
  BREAK(rig.heap.holes.radix.recent, root, "maxima", &rig.heap.holes.radix.recent);
}

TEST(a_dangling_field_points_into_a_hole_or_a_red_zone) {
  start();
  BREAK(at[HOLDER][7], value_of(at[SMALL]), "dangling-field", &at[HOLDER][7]);
  BREAK(at[HOLDER][1], value_of(at[HOLE] + 5), "dangling-field", &at[HOLDER][1]);
  *at[BETWEEN] = ta_header(4, TA_BLACK, TA_ABSTRACT_TAG);
  give_role(at[BETWEEN], TA_RED_ZONE);
  BREAK(at[HOLDER][1], value_of(at[BETWEEN]), "dangling-field", &at[HOLDER][1]);
}

TEST(a_dangling_field_points_to_a_block_that_the_sweep_will_free) {
  start_sweeping(1);
  BREAK(at[HOLDER][1], value_of(at[GARBAGE]), "dangling-field", &at[HOLDER][1]);
  BREAK(at[END][1], value_of(at[GARBAGE]), "dangling-field", &at[END][1]);
  at[END][1] = value_of(at[HOLDER]);
  at[HOLDER][1] = value_of(at[END]);
  assert_sound();
}

TEST(an_interior_field_points_anywhere_but_at_field_0) {
  start();
  BREAK(at[HOLDER][1], value_of(at[TARGET] + 1), "interior-field", &at[HOLDER][1]);
  BREAK(at[HOLDER][1], value_of(at[TARGET]) + 2, "interior-field", &at[HOLDER][1]);
  BREAK(at[HOLDER][1], (ta_word)at[HOLDER], "interior-field", &at[HOLDER][1]);
}

/* Two functions and a value. The code pointers look like interior fields. */
static void make_closure(ta_word *block) {
  const ta_word code = value_of(at[END] + 1);
  const ta_word arity = (ta_word)1 << 56;
  const ta_word words[] = {ta_header(8, TA_WHITE, CLOSURE_TAG), code, arity | 5 << 1 | 1,
                           ta_header(4, TA_WHITE, INFIX_TAG),   code, arity | 2 << 1 | 1};
  memcpy(block, words, sizeof words);
}

TEST(a_closure_has_values_only_in_its_environment) {
  start();
  make_closure(at[TARGET]);
  assert_sound();
  BREAK(at[TARGET][6], value_of(at[HOLE]), "dangling-field", &at[TARGET][6]);
  at[TARGET][2] = ~(ta_word)0;
  assert_sound();
}

TEST(an_infix_pointer_needs_its_header_and_its_closure) {
  start();
  make_closure(at[TARGET]);
  at[HOLDER][1] = value_of(at[TARGET] + 3);
  assert_sound();
  BREAK(at[TARGET][3], ta_header(3, TA_WHITE, INFIX_TAG), "interior-field", &at[HOLDER][1]);
  BREAK(at[TARGET][3], ta_header(4, TA_WHITE, 1), "interior-field", &at[HOLDER][1]);
  BREAK(at[TARGET][0], ta_header(8, TA_WHITE, STRING_TAG), "interior-field", &at[HOLDER][1]);
}

TEST(fields_outside_the_chunks_are_no_fault) {
  start();
  const ta_word outside[] = {0, (ta_word)rig.space, (ta_word)(at[END] + 4), (ta_word)&view, -2UL};
  memcpy(at[HOLDER] + 1, outside, sizeof outside);
  assert_sound();
}

TEST(fields_that_are_dead_or_unscanned_are_no_fault) {
  start_sweeping(1);
  *at[GARBAGE] = ta_header(4, TA_WHITE, 0);
  at[GARBAGE][1] = at[LONG][1] = at[HOLDER][1] = value_of(at[HOLE]);
  assert_broken("dangling-field", &at[HOLDER][1]);
  at[HOLDER][1] = 1;
  assert_sound();
}

TEST(stale_fields_in_what_best_fit_leaves_at_the_end_of_a_chunk_are_no_fault) {
  start();
  view.tree = NULL;
  at[END][1] = value_of(at[HOLE]);
  assert_broken("dangling-field", &at[END][1]);
  view.white_remnants = true;
  assert_sound();
}

int main(void) {
  const struct CMUnitTest tests[] = {
      RIG_TEST(tiling_needs_well_formed_headers),
      RIG_TEST(tiling_needs_the_cursor_at_a_header),
      RIG_TEST(tiling_needs_the_chunks_in_order),
      RIG_TEST(a_violation_gives_the_block_and_its_neighbours),
      RIG_TEST(colours_between_cycles_are_white_but_for_fillers),
      RIG_TEST(colours_are_never_grey),
      RIG_TEST(colours_behind_the_sweeper_are_white),
      RIG_TEST(coalesced_forbids_free_space_after_a_hole),
      RIG_TEST(free_total_is_the_sum_of_the_holes),
      RIG_TEST(membership_misses_a_hole_that_is_not_indexed),
      RIG_TEST(membership_allows_links_only_to_holes_and_once),
      RIG_TEST(membership_covers_the_bump_region),
      RIG_TEST(membership_covers_the_quarantine),
      RIG_TEST(membership_needs_the_index_to_cover_the_chunks),
      RIG_TEST(order_holds_in_the_tree),
      RIG_TEST(order_holds_in_the_buckets),
      RIG_TEST(order_holds_among_the_nodes),
      RIG_TEST(maxima_are_exact_at_every_level),
      RIG_TEST(maxima_include_the_shortcuts),
      RIG_TEST(a_dangling_field_points_into_a_hole_or_a_red_zone),
      RIG_TEST(a_dangling_field_points_to_a_block_that_the_sweep_will_free),
      RIG_TEST(an_interior_field_points_anywhere_but_at_field_0),
      RIG_TEST(a_closure_has_values_only_in_its_environment),
      RIG_TEST(an_infix_pointer_needs_its_header_and_its_closure),
      RIG_TEST(fields_outside_the_chunks_are_no_fault),
      RIG_TEST(fields_that_are_dead_or_unscanned_are_no_fault),
      RIG_TEST(stale_fields_in_what_best_fit_leaves_at_the_end_of_a_chunk_are_no_fault),
  };
  return cmocka_run_group_tests_name("invariants", tests, NULL, NULL);
}
