/* Each action turns three bytes into arguments that are legal in the present state. */
#include "fuzz/freelist/steps.h"

#include "alloc/arena.h"
#include "fuzz/freelist/collector.h"
#include "fuzz/freelist/system.h"

enum { HUGE_PAGE_WORDS = TA_HUGE_PAGE_BYTES / sizeof(ta_word), ALL_STEPS = 1 << 20 };

static const char *const phase_names[] = {"marking", "cleaning", "sweeping", "idle"};

static size_t request(struct step step, size_t words) {
  return request_block((enum request_entry)(step.a & 3), words < 2 ? 2 : words,
                       (enum model_kind)(step.a >> 2 & 3));
}

static void allocate_small(struct step step) {
  request(step, 2 + step.b % (TA_LARGE_WORDS + 4U));
}

static void allocate_medium(struct step step) {
  request(step, TA_LARGE_WORDS + step.b + (step.c & 1U) * (TA_BUMP_WORDS - TA_LARGE_WORDS));
}

/* Up to 128 KiB, or seldom several huge pages. */
static void allocate_large(struct step step) {
  const size_t number = (size_t)step.b << 8 | step.c;
  request(step, step.a >= 0xe0 ? number * (3 * HUGE_PAGE_WORDS >> 16) : number / 4);
}

static void allocate_many(struct step step) {
  for (unsigned i = 0; i <= step.c % 32U; i++)
    request(step, 2 + (step.b + i * (step.c >> 5)) % (2U * TA_LARGE_WORDS));
}

static const ta_word *pick_hole(unsigned number) {
  const ta_word *hole = model_next_hole(&model, NULL);
  for (const ta_word *next = hole; number > 0 && next != NULL; number--) {
    hole = next;
    next = model_next_hole(&model, hole);
  }
  return hole;
}

/* Leaves nothing of a hole, a fragment or a small hole, or else just misses it. */
static void allocate_about_a_hole(struct step step) {
  const ta_word *hole = pick_hole(step.b % 16U);
  const size_t spare_words = step.c % 8U;
  if (hole != NULL && ta_words(*hole) > spare_words)
    request(step, ta_words(*hole) + 1 - spare_words);
}

/* Makes the rest of a hole start next to the edge of a granule, a leaf or a huge page. */
static void allocate_up_to_an_edge(struct step step) {
  static const unsigned logs[] = {TA_GRANULE_LOG, TA_LEAF_LOG, TA_LEAF_LOG, TA_HUGE_PAGE_LOG};
  const uintptr_t hole = (uintptr_t)pick_hole(step.b % 16U);
  const uintptr_t edge = (hole | (((uintptr_t)1 << logs[step.c >> 6]) - 1)) + 1;
  const size_t words = (edge - hole) / sizeof(ta_word) + step.c % 4U;
  if (hole != 0 && words > 2)
    request(step, words - 2);
}

static void promote(struct step step) {
  promote_blocks(1U + step.a % 32U, step.b < 0xc0 ? 2U + step.b % 16U : 2U + step.b, step.c);
}

/* As unmarshalling does: one string, cut into many blocks without a word to the allocator. */
static void carve(struct step step) {
  const size_t piece_words = 2U + step.b % 40U;
  const size_t pieces = 2U + step.c % 24U;
  const size_t first = request_block(REQUEST_NOEXC, pieces * piece_words, MODEL_STRING);
  if (first == SIZE_MAX)
    return;
  harness_say("  carve it into %zu blocks", pieces);
  for (size_t i = 0; i + 1 < pieces; i++)
    model_split(&model, first + i, piece_words, (enum model_kind)((step.a >> i % 4 * 2) & 3));
}

static void truncate_block(struct step step) {
  if (model.block_count == 0 || model.block_count == MODEL_MAX_BLOCKS)
    return;
  const size_t index = step.a % model.block_count;
  const struct model_block *block = &model.blocks[index];
  if (!block->reachable || block->words <= 2)
    return;
  const size_t amount = step.b % (block->words - 2);
  const size_t words = (step.c & 1) != 0 ? 2 + amount : block->words - 1 - amount;
  harness_say("truncate block %u to %zu words", block->id, words);
  model_split(&model, index, words, MODEL_FILLER);
}

static void kill_block(size_t index) {
  if (model.blocks[index].reachable)
    harness_say("kill block %u", model.blocks[index].id);
  model.blocks[index].reachable = false;
}

static void kill_one(struct step step) {
  if (model.block_count != 0)
    kill_block(step.a % model.block_count);
}

/* Those of a run of blocks whose bit is set in a repeating pattern. */
static void kill_many(struct step step) {
  for (size_t i = 0; i <= step.b && i < model.block_count; i++)
    if ((step.c >> i % 8 & 1) != 0)
      kill_block((step.a + i) % model.block_count);
}

static void slice(struct step step) {
  const size_t steps = 1U + ((step.c & 1) != 0 ? step.a : step.a % 4U);
  const size_t allowance = step.b < 0xc0 ? step.b % 4U : SIZE_MAX;
  harness_say("slice while %s: %zu steps, allowance %zd", phase_names[caml_gc_phase], steps,
              (ssize_t)allowance);
  collector_slice(steps, allowance);
}

static void slice_in_sweep(struct step step) {
  if (caml_gc_phase != Phase_sweep)
    harness_say("finish marking and start the sweep");
  collector_reach_sweep();
  slice(step);
}

/* Enough in a row for pages to be purged and chunks released. */
static void run_cycles(struct step step) {
  const unsigned cycles = 1U + step.a % 6U;
  const bool forced = (step.b & 1) != 0;
  harness_say("finish %u cycles, %s", cycles, forced ? "forced" : "in slices");
  for (unsigned i = 0; i < cycles; i++) {
    if (forced) {
      collector_finish_cycle();
      continue;
    }
    do
      collector_slice(ALL_STEPS, step.c);
    while (caml_gc_phase != Phase_idle);
  }
}

static void compact(struct step step) {
  harness_say("compact, keeping the empty chunks in the pattern %#x", step.a);
  collector_compact(step.a, (step.b & 1) != 0 ? caml_policy_best_fit : -1);
  if ((step.b & 6) == 6) {
    harness_say("compact again, into a new chunk");
    collector_recompact(step.c);
  }
}

static void add_chunk(struct step step) {
  const size_t words = step.c < 0x80 ? 3U + step.c : (step.c - 0x7fU) * 131;
  const unsigned zone = step.a % SYSTEM_ZONES;
  const size_t offset_words = (size_t)(step.a / SYSTEM_ZONES) * 2560 + (size_t)step.b * 2;
  harness_say("add a chunk of %zu words from word %zu of zone %u", words, offset_words, zone);
  system_place_chunks(zone, offset_words);
  const size_t refusals = system_refusals();
  char *chunk = caml_alloc_for_heap(Bsize_wsize(words));
  if (chunk != NULL && caml_add_to_heap(chunk) == 0) {
    collector_add_hole(chunk);
    return;
  }
  harness_say("  refused");
  if (system_refusals() == refusals)
    model_fail("a chunk was refused, though there was memory");
  if (chunk != NULL)
    caml_free_for_heap(chunk);
}

static void refuse_memory(struct step step) {
  const size_t granted = step.a % 24U;
  const size_t refused = 1U + step.b % 3U;
  harness_say("the system grants %zu requests, then refuses %zu", granted, refused);
  system_refuse(granted, refused);
}

/* The adapter tries the runtime's source first if that gives huge pages. */
static void choose_source(struct step step) {
  caml_use_huge_pages = step.a & 1U;
  harness_say("grow from %s", caml_use_huge_pages ? "caml_alloc_for_heap" : "the arena");
}

void step_take(struct step step) {
  /* The commoner actions appear several times. */
  static void (*const actions[])(struct step) = {allocate_small,
                                                 allocate_small,
                                                 allocate_small,
                                                 allocate_medium,
                                                 allocate_large,
                                                 allocate_many,
                                                 allocate_about_a_hole,
                                                 allocate_about_a_hole,
                                                 allocate_up_to_an_edge,
                                                 promote,
                                                 carve,
                                                 truncate_block,
                                                 kill_one,
                                                 kill_many,
                                                 kill_many,
                                                 slice,
                                                 slice,
                                                 slice_in_sweep,
                                                 slice_in_sweep,
                                                 run_cycles,
                                                 compact,
                                                 add_chunk,
                                                 refuse_memory,
                                                 choose_source};
  actions[step.action % (sizeof actions / sizeof *actions)](step);
}
