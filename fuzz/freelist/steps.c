/* The actions that a step can take. Each turns the step's three bytes into arguments that are legal
 * in the heap's present state. */
#include "fuzz/freelist/steps.h"

#include "alloc/trim.h"
#include "fuzz/freelist/collector.h"
#include "fuzz/freelist/subject.h"
#include "fuzz/freelist/system.h"

enum { HUGE_PAGE_WORDS = TA_HUGE_PAGE_BYTES / sizeof(ta_word), ALL_STEPS = 1 << 20 };

static const char *const phase_names[] = {"marking", "cleaning", "sweeping", "idle"};

typedef void (*action)(struct step);

static struct step random_step(uint32_t *seed) {
  const size_t bits = step_draw(seed, 1 << 16);
  return (struct step){0, (uint8_t)step_draw(seed, 256), (uint8_t)bits, (uint8_t)(bits >> 8)};
}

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

/* Allocates up to 128 KiB, or in one step out of eight up to three huge pages. */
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

/* Asks for nearly the size of an existing hole: one word more, exactly its size, or up to six words
 * less. These are the sizes at which the rest is nothing, a one-word fragment or a small hole. */
static void allocate_about_a_hole(struct step step) {
  const ta_word *hole = pick_hole(step.b % 16U);
  const size_t spare_words = step.c % 8U;
  if (hole != NULL && ta_words(*hole) > spare_words)
    request(step, ta_words(*hole) + 1 - spare_words);
}

/* Allocates from a hole so that its rest starts within two words of a boundary that the index or
 * the arena cares about: that of a granule, a leaf or a huge page. */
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

/* Allocates one string and cuts it into many blocks without telling the allocator, as unmarshalling
 * does. */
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

/* Kills some of a run of consecutive blocks. The bits of step.c, repeated, say which. */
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

/* Runs whole cycles, at most enough in a row for the allocator to purge pages and give back
 * chunks. */
static void run_cycles(struct step step) {
  const unsigned cycles = 1U + step.a % (TA_TRIM_SURVEYS + 3U);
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

/* Chooses where new chunks come from. With caml_use_huge_pages set, the adapter asks the runtime's
 * caml_alloc_for_heap before its own arena. */
static void choose_source(struct step step) {
  caml_use_huge_pages = step.a & 1U;
  harness_say("grow from %s", caml_use_huge_pages ? "caml_alloc_for_heap" : "the arena");
}

static void check_kinds(uintptr_t address, int expected) {
  if (caml_page_table_lookup((void *)address) != expected ||
      subject_lookup_for_marking((void *)address) != expected)
    model_fail("the page table does not say %d of %p", expected, (void *)address);
}

/* Declares static data at addresses that nothing else uses, and withdraws it, as a library may. */
static void declare_static_data(struct step step) {
  const size_t bytes = (1U + step.b * (1U + step.c % 16U)) * (size_t)Page_size;
  const uintptr_t start = system_arena_base() - ((uintptr_t)1 << 32) + step.a * (size_t)Page_size;
  harness_say("declare %zu bytes of static data, and withdraw them", bytes);
  caml_page_table_add(In_static_data, (void *)start, (void *)(start + bytes));
  check_kinds(start, In_static_data);
  check_kinds(start + bytes - 1, In_static_data);
  check_kinds(start + bytes, 0);
  check_kinds(start + ((uintptr_t)1 << 30), 0);
  caml_page_table_remove(In_static_data, (void *)start, (void *)(start + bytes));
  check_kinds(start, 0);
  check_kinds(start + bytes - 1, 0);
}

/* Each of the remaining actions is a sequence of others. Some states are many steps away, and no
 * step on the way takes a new branch, so coverage alone would lead the fuzzer there only slowly. */

/* Mixes live blocks, dead ones, holes and fragments. */
static void churn(struct step step) {
  static const action actions[] = {allocate_small,  allocate_many,  allocate_about_a_hole,
                                   allocate_medium, truncate_block, kill_one,
                                   kill_many,       slice_in_sweep};
  uint32_t seed = (uint32_t)step.b << 8 | step.c;
  for (unsigned i = 0; i <= step.a % 16U && harness_check(); i++) {
    const action chosen = actions[step_draw(&seed, sizeof actions / sizeof *actions)];
    chosen(random_step(&seed));
  }
}

/* Sweeps a header at a time, and now and then allocates from the hole just behind the cursor. */
static void crawl(struct step step) {
  uint32_t seed = step.c;
  for (unsigned i = 0; i <= step.a % 32U && harness_check(); i++) {
    slice_in_sweep((struct step){.b = step.b});
    const ta_word *hole = model_next_hole(&model, NULL);
    while (hole != NULL && hole + ta_words(*hole) != model.cursor)
      hole = model_next_hole(&model, hole);
    if (hole == NULL || step_draw(&seed, 2) == 0 || !harness_check())
      continue;
    const size_t words = ta_words(*hole);
    request(random_step(&seed), step_draw(&seed, 2) == 0 ? words : step_draw(&seed, words));
    if (step_draw(&seed, 2) == 0)
      request((struct step){.a = REQUEST_FREE_LIST}, words);
  }
}

/* Leaves many small holes of one size, and uses some while the sweeper is still making others. */
static void perforate(struct step step) {
  const size_t words = 2U + step.a % 8U;
  const size_t holes = 4U + step.b % 16U;
  const size_t first = request_block(REQUEST_NOEXC, 2 * holes * words, MODEL_STRING);
  if (first == SIZE_MAX)
    return;
  harness_say("  carve it into %zu blocks", 2 * holes);
  for (size_t i = 0; i + 1 < 2 * holes; i++) {
    model_split(&model, first + i, words, MODEL_STRING);
    if (i % 2 == 0)
      kill_block(first + i);
  }
  collector_finish_cycle();
  for (unsigned i = 0; i < 4 && harness_check(); i++) {
    slice_in_sweep((struct step){.a = step.c, .b = UINT8_MAX, .c = 1});
    request((struct step){.a = REQUEST_FREE_LIST}, words);
  }
}

/* The distance from the start of a block to the next huge page. */
static size_t words_to_page(size_t index) {
  return HUGE_PAGE_WORDS - (uintptr_t)model.blocks[index].start / sizeof(ta_word) % HUGE_PAGE_WORDS;
}

/* Allocates a block of several huge pages, cuts it in three, kills some of the pieces, and runs
 * enough cycles for the free memory to be given back. */
static void spike(struct step step) {
  choose_source((struct step){.a = step.a >> 7});
  const size_t words = (3 + (step.a & 3U)) * (size_t)HUGE_PAGE_WORDS;
  const size_t first = request_block(REQUEST_NOEXC, words, MODEL_STRING);
  if (first == SIZE_MAX)
    return;
  const size_t edge_words = words_to_page(first);
  const size_t head_words =
      step.b < 0x80 || edge_words < 8 ? 2U + step.b : edge_words + step.b % 8U - 4;
  const size_t tail_words = 2 + (size_t)step.c * step.c * step.c / 64;
  harness_say("  carve %zu words off its start and %zu off its end", head_words, tail_words);
  model_split(&model, first, words - tail_words, MODEL_STRING);
  model_split(&model, first, head_words, MODEL_STRING);
  for (unsigned piece = 0; piece < 3; piece++)
    if ((step.a >> (2 + piece) & 1) == 0)
      kill_block(first + piece);
  run_cycles((struct step){.a = TA_TRIM_SURVEYS + 1, .b = step.a >> 5, .c = step.c});
}

/* Leaves small holes of one size in several leaves of the index, and then fills some of them. */
static void scatter(struct step step) {
  const size_t words = 2U + step.a % (TA_LARGE_WORDS - 2U);
  const size_t holes = 3U + step.b % 4U;
  const size_t gap_words = ((size_t)1 << TA_LEAF_LOG) / sizeof(ta_word) * (1U + step.c % 12U);
  const size_t first = request_block(REQUEST_NOEXC, holes * (words + gap_words), MODEL_STRING);
  if (first == SIZE_MAX)
    return;
  harness_say("  carve %zu blocks of %zu words out of it", holes, words);
  for (size_t i = 0; i < holes; i++) {
    model_split(&model, first + 2 * i, words, MODEL_STRING);
    kill_block(first + 2 * i);
    if (i + 1 < holes)
      model_split(&model, first + 2 * i + 1, gap_words, MODEL_STRING);
  }
  run_cycles((struct step){.a = 2, .b = 1});
  for (size_t i = 0; i < step.b / 4U % holes && harness_check(); i++)
    request((struct step){.a = REQUEST_FREE_LIST}, words);
}

/* Fills several chunks, joins them by a compaction, and kills some of what was in them. */
static void rejoin(struct step step) {
  choose_source((struct step){0});
  for (unsigned i = 0; i < 3U + step.a % 8U; i++)
    request((struct step){.a = REQUEST_NOEXC}, HUGE_PAGE_WORDS / 2 + step.b - 0x80);
  compact((struct step){.b = step.a >> 5});
  if (!harness_check())
    return;
  kill_many((struct step){.b = UINT8_MAX, .c = step.c});
  run_cycles((struct step){.a = TA_TRIM_SURVEYS + 2, .b = step.a >> 4});
}

/* Needs a large block for a moment. Returns whether most of the memory then went back. */
static bool beat(struct step step, size_t words) {
  const size_t first = request_block(REQUEST_NOEXC, words, MODEL_STRING);
  if (first == SIZE_MAX)
    return false;
  const size_t returned_bytes = system_returned_bytes();
  const bool pins_chunk = (step.b & 2) == 0;
  /* The pin may end so that the next header is one of the last two words of a page. */
  const size_t spared_words = 1U + step.c % 2U;
  const bool fills_page = (step.c & 2) == 0 && words_to_page(first) >= 2 + spared_words;
  if (pins_chunk)
    model_split(&model, first, fills_page ? words_to_page(first) - spared_words : 2, MODEL_STRING);
  kill_block(first + pins_chunk);
  if ((step.b & 4) != 0)
    compact((struct step){0});
  else
    run_cycles((struct step){.a = TA_TRIM_SURVEYS + 2, .b = step.b, .c = step.c});
  return system_returned_bytes() - returned_bytes > system_footprint_bytes();
}

static void outwait_hold(void) {
  enum { MOST_CYCLES = TA_BACKOFF_MOST_PATIENCE * TA_BACKOFF_IDLE_CYCLES + 2 };
  harness_say("finish cycles until no memory is held");
  for (unsigned cycles = 0; subject_held_words() != 0; cycles++) {
    if (cycles == MOST_CYCLES)
      model_fail("memory is still held after %u idle cycles", cycles);
    collector_finish_cycle();
  }
}

/* Needs the same memory again and again, which must soon stop going back, and then no more. */
static void pulse(struct step step) {
  enum { MOST_BEATS = 6, FEW_BLOCKS = 32 };
  const size_t words = (2 + (step.a & 3U)) * (size_t)HUGE_PAGE_WORDS;
  const size_t refusals = system_refusals();
  unsigned wasted = 0;
  choose_source((struct step){0});
  for (unsigned i = 0; i < 2U + step.a / 4U % (MOST_BEATS - 1U); i++) {
    wasted += beat(step, words);
    if (!harness_check())
      return;
  }
  if (system_refusals() != refusals)
    return;
  if (wasted == MOST_BEATS)
    model_fail("memory went back %u times in a row, and was needed again at once", wasted);
  if ((step.b & 8) == 0 && model.block_count < FEW_BLOCKS &&
      (size_t)Caml_state->stat_heap_wsz - caml_fl_cur_wsz < words)
    outwait_hold();
}

void step_take(struct step step) {
  /* The commoner actions appear twice. */
  static const action actions[] = {allocate_small,
                                   allocate_small,
                                   allocate_medium,
                                   allocate_large,
                                   allocate_many,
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
                                   run_cycles,
                                   compact,
                                   add_chunk,
                                   refuse_memory,
                                   choose_source,
                                   churn,
                                   churn,
                                   crawl,
                                   crawl,
                                   spike,
                                   scatter,
                                   rejoin,
                                   pulse,
                                   declare_static_data,
                                   perforate};
  actions[step.action % (sizeof actions / sizeof *actions)](step);
}
