/* Seeded random runs, with the invariants and the model checked after every step. */
#include "tests/unit/churn.h"

enum { SEEDS = 6, STEPS = 2500 };

static void run(struct churn churn) {
  for (uint64_t seed = 1; seed <= SEEDS; seed++) {
    rig.seed = seed;
    for (size_t step = 0; step < STEPS; step++) {
      churn_step(&churn);
      rig_check();
    }
    for (size_t i = 0; i < rig.model.block_count; i++)
      rig.model.blocks[i].reachable = false;
    rig_collect();
    rig_collect();
    rig_check();
    assert_int_equal(rig.model.block_count, 0);
    assert_int_equal(rig_teardown(NULL), 0);
    assert_int_equal(rig_setup(NULL), 0);
  }
}

TEST(small_blocks_in_chunks_that_share_leaves) {
  run((struct churn){LARGE + 4, 400, 1000, 1000});
}

TEST(blocks_around_the_bump_limit) {
  run((struct churn){TA_BUMP_WORDS + 40, 2 * LEAF_WORDS, 5 * LEAF_WORDS, 1000});
}

TEST(large_blocks_in_chunks_far_apart) {
  run((struct churn){LEAF_WORDS, 8 * LEAF_WORDS, SPACE_WORDS / 13, 1000});
}

TEST(sweeps_with_hardly_any_allowance) {
  run((struct churn){2 * LARGE, LEAF_WORDS / 4, LEAF_WORDS, 1});
}

int main(void) {
  const struct CMUnitTest tests[] = {
      RIG_TEST(small_blocks_in_chunks_that_share_leaves),
      RIG_TEST(blocks_around_the_bump_limit),
      RIG_TEST(large_blocks_in_chunks_far_apart),
      RIG_TEST(sweeps_with_hardly_any_allowance),
  };
  return cmocka_run_group_tests_name("property", tests, NULL, NULL);
}
