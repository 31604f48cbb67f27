#include "tests/unit/one_world.h"

#include "tests/unit/rig.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

struct ta_world world;
struct ta_local *local;

int open_world(__attribute__((unused)) void **state) {
  kernel_reset();
  memset(&world, 0, sizeof world);
  ta_world_init(&world, (struct ta_world_settings){.base = ta_arena_choose_base(),
                                                   .gives_back = true,
                                                   .source = {calloc, free},
                                                   .node_source = {calloc, free},
                                                   .dead = dead,
                                                   .discount.least_brisk_slabs = SIZE_MAX});
  local = ta_world_open(&world, LEAST_LANE_SLABS);
  rig.seed = 0;
  return 0;
}

int close_world(__attribute__((unused)) void **state) {
  kernel_reset();
  assert_true(ta_world_adopt_all(local));
  ta_local_destroy(local);
  ta_world_close(local);
  ta_depot_give_back_all(&world.depot);
  assert_null(world.locals);
  return 0;
}

ta_word *try_to_allocate_white(size_t words) {
  ta_word *block = ta_local_allocate_quickly(local, words);
  if (block == NULL)
    block = ta_local_allocate(local, words, TA_DENSE);
  if (block != NULL)
    *block = ta_header(words, TA_WHITE, TA_ABSTRACT_TAG);
  return block;
}

ta_word *allocate_white(size_t words) {
  ta_word *const block = try_to_allocate_white(words);
  assert_non_null(block);
  return block;
}

void kill_at(ta_word *block) {
  *block |= dead;
}

void begin_cycle(void) {
  ta_world_turn_cycle(&world, dead, 1);
  assert_true(ta_world_begin_cycle(local));
}

void collect(void) {
  begin_cycle();
  ta_local_sweep(local, SIZE_MAX);
}
