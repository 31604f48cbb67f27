/* The harness reads its input as steps in the life of OCaml 5's domains, takes them through
 * alloc/domains/, and compares the heaps with the model after each.
 *
 *   harness.c   what the bytes mean: four of settings, and four for each step
 *   runtime.c   a stand-in for the runtime
 *   system.c    the memory below, which can be told to refuse
 *   pieces.c    a stand-in for malloc
 *   model/      what the heaps must hold
 */
#include "fuzz/domains/runtime.h"
#include "fuzz/domains/system.h"

#include <string.h>

struct step {
  uint8_t operation;
  uint8_t who; /* three bits choose a heap, and the others are a third number */
  uint8_t x, y;
};

static unsigned third(struct step step) {
  return step.who / MODEL_HEAPS;
}

static struct model_heap *chosen_heap(struct step step) {
  return &model.heaps[step.who % MODEL_HEAPS];
}

static struct model_heap *running_heap(struct step step) {
  return chosen_heap(step)->state == MODEL_RUNNING ? chosen_heap(step) : &model.heaps[0];
}

static ptrdiff_t number_of(const struct model_heap *heap) {
  return heap - model.heaps;
}

/* The kind that `choice` names, if a block of `words` can be of it. */
static enum model_kind kind_for(size_t words, size_t choice) {
  const enum model_kind kind = (enum model_kind)(choice % MODEL_SPARE_WORD);
  const size_t least_words = kind == MODEL_CLOSURE     ? MODEL_INFIX_FIELD + 3
                             : kind == MODEL_FINALISED ? 3
                                                       : 2;
  return words < least_words ? MODEL_RECORD : kind;
}

static void allocate_one(struct step step, size_t words) {
  struct model_heap *const heap = running_heap(step);
  const enum model_kind kind = kind_for(words, third(step));
  harness_say("heap %td: allocate %zu words of kind %d", number_of(heap), words, kind);
  const struct model_block *const block = runtime_allocate(heap, words, kind);
  harness_say("  at %p", block == NULL ? NULL : (const void *)block->header);
}

static void allocate_small(struct step step) {
  allocate_one(step, 2 + (size_t)step.x);
}

static void allocate_large(struct step step) {
  allocate_one(step, 2 + step.x + 256 * (size_t)step.y);
}

/* Up to 8 MiB, and within a few words of a whole number of slabs. */
static void allocate_slabs(struct step step) {
  allocate_one(step, (1 + step.x % 128U) * (size_t)TA_SLAB_WORDS + 3 - step.y % 8U);
}

/* Only many blocks fill a slab. They are of all kinds, and their sizes vary by up to `spread`. */
static void allocate_many(struct step step, size_t least_words, size_t spread) {
  struct model_heap *const heap = running_heap(step);
  const size_t count = 1 + (size_t)step.y;
  const bool promotes = least_words + spread <= TA_BUMP_WORDS && count % 4 != 3;
  harness_say("heap %td: %s %zu blocks of %zu to %zu words", number_of(heap),
              promotes ? "promote" : "allocate", count, least_words, least_words + spread);
  if (promotes)
    runtime_begin_promotion(heap);
  for (size_t i = 0; i < count; i++) {
    const size_t words = least_words + i * 7 % (spread + 1);
    if (runtime_allocate(heap, words, kind_for(words, i)) == NULL)
      break;
  }
  if (promotes)
    runtime_end_promotion();
}

static void allocate_many_small(struct step step) {
  allocate_many(step, 2 + step.x % 128U, third(step));
}

/* These have sizes that get lanes. It takes a thousand of them or more to reach the end of one. */
static void allocate_many_tiny(struct step step) {
  const size_t choice = step.x % 32U;
  const size_t words = choice < 28 ? 8 - choice % 7 : TA_MOST_LANE_WORDS - choice % 4;
  for (unsigned batch = 0; batch <= step.x / 32U; batch++)
    allocate_many(step, words, 0);
}

/* These fill the movable space soonest. */
static void allocate_many_medium(struct step step) {
  allocate_many(step, TA_MOST_MOVABLE_WORDS - step.x % 32U, step.x % 32U);
}

static void allocate_many_large(struct step step) {
  allocate_many(step, TA_MOST_MOVABLE_WORDS + 1 + 8 * (size_t)step.x, third(step));
}

static void lose_continuations(struct step step) {
  struct model_heap *const heap = running_heap(step);
  harness_say("heap %td: lose %u continuations", number_of(heap), 1 + third(step));
  for (size_t i = 0; i <= third(step); i++)
    runtime_lose_continuation(heap);
}

static void drop_some(struct step step) {
  const size_t period = 1 + step.x % 16U, count = 1 + step.x / 16U;
  harness_say("drop %zu blocks in every %zu, from block %u", count, period, 4U * step.y);
  for (size_t i = 4 * (size_t)step.y; i < model.block_count; i++)
    if (i % period < count)
      model.blocks[i].is_reachable = false;
}

static void drop_run(struct step step) {
  const size_t first = step.x + 256 * (size_t)(third(step) % 4);
  harness_say("drop blocks %zu to %zu", first, first + step.y);
  for (size_t i = first; i <= first + step.y; i++)
    model.blocks[i].is_reachable = false;
}

static void mark(struct step step) {
  harness_say("mark %u blocks", step.x);
  runtime_mark(step.x);
}

static void sweep(struct step step) {
  struct model_heap *const heap = running_heap(step);
  const size_t words = 1 + ((size_t)step.x << step.y % 12);
  harness_say("heap %td: sweep %zu words", number_of(heap), words);
  runtime_sweep(heap, words);
}

static void turn_cycles(struct step step, bool compacts) {
  const size_t count = 1 + step.x % 4U;
  harness_say("turn %zu cycles%s", count, compacts ? ", and compact" : "");
  for (size_t i = 1; i <= count; i++)
    runtime_turn_cycle((struct turn){step.who, step.y % MODEL_HEAPS, compacts && i == count});
}

static void collect(struct step step) {
  turn_cycles(step, false);
}

static void compact(struct step step) {
  turn_cycles(step, true);
}

/* Single steps seldom ask for the size of a lane again after some of its blocks have died. */
static void refill_lane(struct step step) {
  allocate_many_tiny(step);
  drop_some((struct step){.x = (uint8_t)(0x12 + third(step))});
  collect((struct step){.x = 2});
  allocate_many_tiny((struct step){.who = step.who, .x = step.x % 32U, .y = step.y / 4});
}

/* Sweeps step by step, and each time asks for nearly all of the hole that the sweeper has just left
 * in one space, which single steps seldom hit. */
static void chase_sweeper(struct step step, enum ta_space_kind kind) {
  struct model_heap *const heap = running_heap(step);
  const size_t rest_words = step.y % 4U * (size_t)7;
  collect((struct step){.x = (uint8_t)(third(step) % 2)});
  harness_say("heap %td: sweep, and leave %zu words of each last hole", number_of(heap),
              rest_words);
  for (size_t steps = 0; steps < 8; steps++) {
    runtime_sweep(heap, 1);
    const ta_word *const field = (const ta_word *)heap->local->spaces[kind].last_hole;
    if (field != NULL && ta_words(field[-1]) >= 2 + rest_words)
      runtime_allocate(heap, ta_words(field[-1]) - rest_words, MODEL_RECORD);
  }
}

static void chase_among_large(struct step step) {
  const size_t first = model.block_count;
  allocate_many((struct step){.who = step.who, .y = 7}, 2000 + 8 * (size_t)step.x, 31);
  for (size_t i = first; i < model.block_count; i++)
    model.blocks[i].is_reachable &= (step.y >> (2 + (i - first) % 6) & 1) != 0;
  chase_sweeper(step, TA_FIXED);
}

/* The blocks that die are those that cross from slab to slab, and perhaps the ones after them. */
static void chase_among_small(struct step step) {
  const size_t first = model.block_count;
  allocate_many((struct step){.who = step.who, .y = 255}, 90 + step.x % 32U, 7);
  for (size_t i = first; i < model.block_count; i++) {
    const size_t offset_words = system_word_number(model.blocks[i].header) % TA_SLAB_WORDS;
    if (offset_words + model.blocks[i].words <= TA_SLAB_WORDS)
      continue;
    model.blocks[i].is_reachable = false;
    if (i + 1 < model.block_count && (step.y & 4) != 0)
      model.blocks[i + 1].is_reachable = false;
  }
  chase_sweeper(step, TA_MOVABLE);
}

/* A giant dies in a cycle in which its space may keep empty slabs, and buffers then follow. */
static void replace_giant(struct step step) {
  const struct step batch = {.who = step.who, .y = (uint8_t)(15 + step.y % 16U)};
  struct model_block *const giant =
      runtime_allocate(running_heap(step), TA_GIANT_WORDS + 256 * (size_t)step.x, MODEL_ABSTRACT);
  harness_say("heap %td: a giant gives way to buffers", number_of(running_heap(step)));
  if (giant != NULL)
    giant->is_reachable = false;
  for (int cycle = 0; cycle < 3; cycle++) {
    collect((struct step){0});
    allocate_many(batch, TA_SLAB_WORDS / 2, 31);
  }
}

/* Bulky blocks come and go for long enough that samples change their placement, or make spares. */
static void churn_bulky_blocks(struct step step) {
  static const uint8_t residencies[] = {0xaa, 0x55, 0x00, 0xff};
  struct model_heap *const heap = running_heap(step);
  const size_t spread_words = (size_t)step.y / 4 % 2 * 300, rounds = 1 + step.y / 8U % 16;
  harness_say("heap %td: %zu rounds of bulky blocks", number_of(heap), rounds);
  system_set_residency(residencies[step.y % 4]);
  for (size_t round = 0; round < rounds; round++) {
    for (size_t i = 0; i < 6; i++) {
      const size_t words = TA_SLAB_WORDS + step.x + i * spread_words;
      struct model_block *const block =
          runtime_allocate(heap, words, i % 2 == 0 ? MODEL_ABSTRACT : MODEL_FINALISED);
      if (block != NULL)
        block->is_reachable = false;
      runtime_sweep(heap, TA_SLAB_WORDS);
    }
    collect((struct step){.who = MODEL_HEAPS});
  }
}

/* A domain starts, churns bulky blocks, keeps some of another size, and leaves. Its heap closes
 * before the next cycle begins, or for an even `x` is still open then. */
static void leave_with_guests(struct step step) {
  if (chosen_heap(step)->state == MODEL_UNUSED)
    runtime_open(chosen_heap(step));
  churn_bulky_blocks(step);
  struct model_heap *const heap = running_heap(step);
  harness_say("heap %td: live bulky blocks, and any domain but the first leaves", number_of(heap));
  runtime_sweep(heap, SIZE_MAX); /* which may leave spares of the old size */
  for (size_t i = 0; i < 5; i++)
    runtime_allocate(heap, TA_SLAB_WORDS + (size_t)step.x / 2, MODEL_ABSTRACT);
  if (heap == model.heaps)
    return;
  runtime_leave(heap);
  if (step.x % 2 != 0)
    runtime_close(heap);
  collect((struct step){.y = MODEL_HEAPS - 1});
}

/* Some values of the third number stage a scene that takes many steps. */
static void allocate_large_or_stage(struct step step) {
  if (third(step) >= 24)
    chase_among_large(step);
  else if (third(step) >= 20)
    chase_among_small(step);
  else if (third(step) >= 18)
    replace_giant(step);
  else if (third(step) >= 10 && runtime_world.guest_source.allocate != NULL)
    (step.y >= 128 ? leave_with_guests : churn_bulky_blocks)(step);
  else
    allocate_large(step);
}

/* Takes a heap to the next stage of its life, or for an odd `x` two stages towards its end. */
static void open_or_close(struct step step) {
  struct model_heap *const heap = chosen_heap(step);
  const enum model_state state = heap->state;
  if (state == MODEL_UNUSED) {
    harness_say("heap %td: open", number_of(heap));
    runtime_open(heap);
  } else if (state == MODEL_RUNNING && heap != model.heaps) {
    harness_say("heap %td: its domain leaves", number_of(heap));
    runtime_leave(heap);
  }
  if (heap->state == MODEL_ENDING && (state == MODEL_ENDING || step.x % 2 != 0)) {
    harness_say("heap %td: close", number_of(heap));
    runtime_close(heap);
  }
}

static void adopt_all(struct step step) {
  harness_say("heap %td: adopt every orphan", number_of(running_heap(step)));
  runtime_adopt_all(running_heap(step));
}

static void sample(struct step step) {
  harness_say("heap %td: take a sample", number_of(running_heap(step)));
  runtime_sample(running_heap(step));
}

/* A large block dies, and then something else raises the peak. The first rise starts the watch. */
static void outgrow_idle_slabs(struct step step) {
  struct model_block *const block = runtime_allocate(
      running_heap(step), (1 + step.y % 128U) * (size_t)TA_SLAB_WORDS, MODEL_ABSTRACT);
  if (block != NULL)
    block->is_reachable = false;
  collect((struct step){.x = 2});
  harness_say("the process's peak rises twice by %u MiB", step.x);
  for (int rise = 0; rise < 2; rise++) {
    system_raise_peak((size_t)step.x << 20);
    ta_depot_yield(&runtime_world.depot);
  }
}

static void give_back(struct step step) {
  if (step.x == 0) {
    harness_say("give back every free slab");
    ta_depot_give_back_all(&runtime_world.depot);
  } else if (third(step) >= 24) {
    outgrow_idle_slabs(step);
  } else {
    harness_say("give back up to %u slabs that are due", step.x);
    ta_depot_give_back(&runtime_world.depot, step.x);
  }
}

static void refuse(struct step step) {
  static const char *const names[SYSTEM_REQUESTS] = {"mappings", "nodes", "purges"};
  const enum system_request request = step.who % SYSTEM_REQUESTS;
  harness_say("grant %u %s, and refuse %u", step.x % 16U, names[request], step.y);
  system_refuse(request, step.x % 16U, step.y);
}

/* An input's byte is an index into this table, so changing the order changes the meaning of the
 * whole corpus. The steps that matter most appear more than once, to be chosen more often. */
static void (*const operations[])(struct step) = {
    allocate_small,
    allocate_large_or_stage,
    allocate_slabs,
    allocate_many_small,
    allocate_many_medium,
    allocate_many_large,
    lose_continuations,
    drop_some,
    drop_some,
    drop_run,
    mark,
    sweep,
    collect,
    compact,
    open_or_close,
    open_or_close,
    adopt_all,
    sample,
    give_back,
    refuse,
    allocate_many_tiny,
    refill_lane,
};

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t bytes) {
  if (bytes < sizeof(struct step))
    return 0;
  runtime_start(input[0], (input[1] & 1) != 0);
  for (size_t i = 1; runtime_check() && i < bytes / sizeof(struct step); i++) {
    struct step step;
    memcpy(&step, input + i * sizeof step, sizeof step);
    operations[step.operation % (sizeof operations / sizeof *operations)](step);
  }
  runtime_stop();
  return 0;
}
