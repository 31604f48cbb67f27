#include "fuzz/domains/runtime.h"

#include "alloc/domains/evacuate.h"
#include "alloc/domains/runs.h"
#include "fuzz/domains/system.h"

#include <errno.h>
#include <string.h>

/* A check takes time in proportion to the heap, so an input with a large heap gets fewer steps. */
enum { MOST_CHECKS = 200, MOST_CHECKED_WORDS = 1 << 22 };

enum { CONTINUATION_WORDS = 3, SPARSE_FROM_WORDS = 1024 };

#define FOR_EACH_HEAP(heap)                                                                        \
  for (struct model_heap * (heap) = model.heaps; (heap) < model.heaps + MODEL_HEAPS; (heap)++)
#define FOR_EACH_BLOCK(block)                                                                      \
  for (struct model_block * (block) = model.blocks; (block) < model.blocks + model.block_count;    \
       (block)++)                                                                                  \
    if ((block)->header != NULL)

struct ta_world runtime_world;
static struct ta_evacuation evacuation;

static struct state {
  bool delays_marking; /* as OCaml 5.5 does */
  bool is_marking;
  bool is_out_of_memory; /* the real runtime would have aborted, so the rest of a step is skipped */
  size_t freed_words;    /* as the sweepers have reported */
  size_t least_lane_slabs;
  size_t checks, checked_words;
  struct ta_runs runs;   /* has a heap only during a minor collection */
  size_t promoted_words; /* in that one */
} state;

void runtime_start(uint8_t settings, bool has_annexes) {
  const bool huge_pages = (settings & 1) != 0, gives_back = (settings & 2) == 0;
  const bool delays_marking = (settings & 4) != 0;
  /* An input's heaps are small, so lanes have to start sooner than in a program. */
  const size_t least_lane_slabs = (size_t[]){0, 1, 4, 32}[settings >> 3 & 3];
  harness_say(
      "start with huge_pages=%d release=%d, as OCaml %s, with lanes from %zu slabs, %s annexes",
      huge_pages, gives_back, delays_marking ? "5.5" : "5.3", least_lane_slabs,
      has_annexes ? "with" : "without");
  state = (struct state){.delays_marking = delays_marking,
                         .is_marking = !delays_marking,
                         .least_lane_slabs = least_lane_slabs};
  model_init();
  /* The sets of slabs and the arenas take megabytes, and the last input has left them empty. */
  memset(&runtime_world, 0, offsetof(struct ta_world, depot.free));
  const struct ta_discount discount_of_53 = {.counts_holes = true, .least_brisk_slabs = 16};
  const struct ta_discount discount_of_55 = {
      .dead_log = {4}, .least_brisk_slabs = 16, .has_rebate = true};
  ta_world_init(&runtime_world,
                (struct ta_world_settings){
                    system_start(), huge_pages, gives_back, system_source, system_source,
                    model.dead, delays_marking ? discount_of_55 : discount_of_53,
                    has_annexes ? pieces_source : (struct ta_guest_source){0}});
  runtime_open(&model.heaps[0]);
}

static void compare(void) {
  FOR_EACH_HEAP(heap) {
    if (heap->state != MODEL_UNUSED) {
      state.freed_words += heap->local->freed_words;
      heap->local->work_words = heap->local->freed_words = 0;
    }
  }
  state.checked_words += model_compare(&runtime_world);
}

bool runtime_check(void) {
  if (state.is_out_of_memory)
    return false;
  compare();
  if (state.freed_words != model.vanished_words)
    model_fail("sweeping reports %zu words freed, not %zu", state.freed_words,
               model.vanished_words);
  return ++state.checks < MOST_CHECKS && state.checked_words < MOST_CHECKED_WORDS;
}

static bool is_listed(const struct ta_local *wanted) {
  const struct ta_local *local = runtime_world.locals;
  while (local != NULL && local != wanted)
    local = local->next;
  return local != NULL;
}

/* The orphans that are gone must have passed to `heap`. Returns how many remain. */
static size_t note_adoptions(struct model_heap *heap) {
  size_t orphans = 0;
  FOR_EACH_HEAP(other) {
    if (other->state == MODEL_ORPHAN && !is_listed(other->local)) {
      model_adopt(heap, other);
      other->state = MODEL_UNUSED;
    }
    orphans += other->state == MODEL_ORPHAN;
  }
  return orphans;
}

static void check_errno(void) {
  if (errno != EDOM)
    model_fail("errno has changed");
}

static void check_refusal(struct model_heap *heap, size_t words, size_t refusals_before) {
  if (system_refusals() == refusals_before || !ta_local_is_swept(heap->local))
    model_fail("a block of %zu words was refused before all else had failed", words);
  const struct ta_space *const space = ta_local_space(heap->local, words);
  for (struct ta_chunk chunk = {0}; (chunk = ta_space_chunk_from(space, chunk.end)).start != NULL;)
    for (const ta_word *header = chunk.start; header < chunk.end; header += ta_words(*header))
      if (ta_is_unmarkable_hole(*header) && ta_words(*header) >= words)
        model_fail("a block of %zu words was refused, but fits at %p", words, (const void *)header);
}

/* As the copier does. */
static ta_word *promote(size_t words) {
  ta_word *header = NULL;
  if (!ta_runs_allocate_quickly(&state.runs, words, &header))
    header = ta_runs_allocate(&state.runs, words);
  state.promoted_words += header == NULL ? 0 : words;
  return header;
}

/* As caml_shared_try_alloc does. */
static ta_word *allocate_directly(struct ta_local *local, size_t words, bool is_sparse) {
  ta_word *const header = ta_local_allocate_quickly(local, words);
  return header != NULL ? header
                        : ta_local_allocate(local, words, is_sparse ? TA_SPARSE : TA_DENSE);
}

static ta_word *allocate(struct model_heap *heap, size_t words, bool is_sparse) {
  const size_t refusals = system_refusals();
  errno = EDOM;
  ta_word *const header =
      state.runs.local != NULL ? promote(words) : allocate_directly(heap->local, words, is_sparse);
  check_errno();
  note_adoptions(heap);
  heap->has_changed = true;
  if (header == NULL)
    check_refusal(heap, words, refusals);
  model.allocations += header != NULL;
  if (header != NULL && ta_depot_has_mapped(&runtime_world.depot, header) &&
      (words > TA_MOST_MOVABLE_WORDS || system_refusals() > 0)) {
    heap->recent_words += words;
    heap->has_recent_giant |= words >= TA_GIANT_WORDS;
  }
  return header;
}

static enum ta_colour fresh_colour(void) {
  return state.is_marking ? model.marked : model.unmarked;
}

struct model_block *runtime_allocate(struct model_heap *heap, size_t words, enum model_kind kind) {
  if (state.is_out_of_memory || !model_has_room(1))
    return NULL;
  ta_word *const header = allocate(heap, words, words >= SPARSE_FROM_WORDS && kind != MODEL_RECORD);
  return header == NULL ? NULL : model_add(heap, header, words, kind, fresh_colour());
}

void runtime_begin_promotion(struct model_heap *heap) {
  state.runs = (struct ta_runs){.local = heap->local};
  state.promoted_words = 0;
}

void runtime_end_promotion(void) {
  ta_runs_close(&state.runs);
  if (state.runs.words != state.promoted_words)
    model_fail("the runs count %zu words, not %zu", state.runs.words, state.promoted_words);
  state.runs.local = NULL;
}

void runtime_lose_continuation(struct model_heap *heap) {
  ta_word *const header = model_has_room(2) ? allocate(heap, CONTINUATION_WORDS, false) : NULL;
  if (header == NULL)
    return;
  const size_t kept_words = CONTINUATION_WORDS - 1;
  model_add(heap, header, kept_words, MODEL_ABSTRACT, fresh_colour())->is_reachable = false;
  /* Any sweep may take this word. Its colour in the model says which sweep has to. */
  model_add(heap, header + kept_words, 1, MODEL_SPARE_WORD, model.unmarked)->is_reachable = false;
}

void runtime_mark(size_t count) {
  state.is_marking = true;
  FOR_EACH_BLOCK(block) {
    if (count == 0)
      break;
    if (block->colour == TA_UNMARKABLE) {
      model_paint(block, model.marked);
      count--;
    } else if (block->is_reachable && block->colour == model.unmarked) {
      model_paint(block, block->kind == MODEL_CONTINUATION ? TA_UNMARKABLE : model.marked);
      count--;
    }
  }
}

void runtime_sweep(struct model_heap *heap, size_t budget_words) {
  if (state.is_out_of_memory)
    return;
  errno = EDOM;
  /* A single step must be taken even if earlier ones have left work to report. */
  const size_t done_words =
      (budget_words == 1 ? ta_local_sweep : ta_local_pace_sweep)(heap->local, budget_words);
  check_errno();
  if (done_words < budget_words && !ta_local_is_swept(heap->local))
    model_fail("a sweep stopped after %zu of %zu words", done_words, budget_words);
}

void runtime_adopt_all(struct model_heap *heap) {
  const size_t refusals = system_refusals();
  const bool adopted = ta_world_adopt_all(heap->local);
  if (adopted != (note_adoptions(heap) == 0) || (!adopted && system_refusals() == refusals))
    model_fail("ta_world_adopt_all is wrong to say %d", adopted);
}

void runtime_sample(struct model_heap *heap) {
  const struct ta_figures sample = ta_world_sample(heap->local);
  const struct ta_figures figures = ta_local_figures(heap->local);
  if (memcmp(&sample, &figures, sizeof sample) != 0)
    model_fail("a sample differs from the heap's figures");
  heap->unsampled = (struct ta_figures){0};
}

void runtime_open(struct model_heap *heap) {
  struct ta_local *const local = ta_world_open(&runtime_world, state.least_lane_slabs);
  if (local != NULL)
    *heap = (struct model_heap){.state = MODEL_RUNNING, .local = local};
}

void runtime_leave(struct model_heap *heap) {
  runtime_sweep(heap, SIZE_MAX);
  heap->state = MODEL_ENDING;
}

void runtime_close(struct model_heap *heap) {
  state.freed_words += heap->local->freed_words;
  heap->local->freed_words = 0;
  heap->unsampled = ta_local_figures(heap->local);
  /* An empty heap stays only to tell its heir of idle memory in malloc. */
  const bool stays = heap->unsampled.words != 0 || heap->local->annex.vacancy.has_room;
  heap->state = stays ? MODEL_ORPHAN : MODEL_UNUSED;
  ta_world_close(heap->local);
}

static ta_word forward(const void *address) {
  return ta_evacuation_forward(&evacuation, &runtime_world, (ta_word)address);
}

static void mend_pointers_to(struct model_block *block) {
  const ta_word *const fields = block->header + 1;
  ta_word *const present = (ta_word *)forward(fields);
  if (present != fields && (block->words > TA_MOST_MOVABLE_WORDS || !evacuation.moved_any))
    model_fail("the block at %p must not move", (const void *)block->header);
  if (block->kind == MODEL_CLOSURE &&
      forward(fields + MODEL_INFIX_FIELD + 1) != (ta_word)(present + MODEL_INFIX_FIELD + 1))
    model_fail("a pointer into the closure at %p has gone astray", (const void *)block->header);
  const char *const integer = (const char *)fields + 1;
  if (forward(integer) != (ta_word)integer)
    model_fail("an integer was taken for a pointer");
  model_move(block, present - 1);
}

static void compact(void) {
  FOR_EACH_HEAP(heap) {
    if (heap->state == MODEL_RUNNING)
      ta_evacuate(&evacuation, heap->local);
  }
  FOR_EACH_BLOCK(block) {
    if (block->colour != model.dead)
      mend_pointers_to(block);
  }
  if (forward(runtime_world.locals) != (ta_word)runtime_world.locals)
    model_fail("a pointer out of the heap has changed");
  FOR_EACH_HEAP(heap) {
    if (heap->state == MODEL_RUNNING)
      ta_evacuation_sweep(heap->local);
  }
  ta_evacuation_clear(&evacuation, &runtime_world);
  ta_depot_compact(&runtime_world.depot);
  compare();
  FOR_EACH_BLOCK(block) {
    if (block->colour == model.dead)
      model_fail("the dead block at %p has survived a compaction", (const void *)block->header);
  }
  model.vanished_words = state.freed_words; /* a compaction's sweep is not reported */
}

/* Returns how many domains are running. */
static size_t finish_cycle(void) {
  size_t domains = 0;
  runtime_mark(SIZE_MAX);
  runtime_mark(SIZE_MAX); /* the second half of continuations */
  FOR_EACH_HEAP(heap) {
    if (heap->state == MODEL_RUNNING) {
      runtime_sweep(heap, SIZE_MAX);
      domains++;
    }
  }
  runtime_check();
  return domains;
}

static void begin_cycle(struct model_heap *heap, bool is_last) {
  const size_t refusals = system_refusals();
  if (!ta_world_begin_cycle(heap->local)) {
    if (system_refusals() == refusals)
      model_fail("a cycle could not begin, though no memory was refused");
    state.is_out_of_memory = true;
  }
  note_adoptions(heap);
  FOR_EACH_HEAP(other) {
    if (is_last && other->state == MODEL_ENDING)
      model_adopt(heap, other);
  }
  heap->may_keep_words = heap->has_recent_giant ? 0 : heap->recent_words * 3 / 2;
  heap->recent_words = 0;
  heap->has_changed = heap->has_recent_giant = false;
}

static void close_ending_heaps(void) {
  FOR_EACH_HEAP(heap) {
    if (heap->state == MODEL_ENDING)
      runtime_close(heap);
  }
}

void runtime_turn_cycle(struct turn turn) {
  if (state.is_out_of_memory)
    return;
  const size_t domains = finish_cycle();
  const enum ta_colour free_colour = model.dead;
  model.dead = model.unmarked;
  model.unmarked = model.marked;
  model.marked = free_colour;
  state.is_marking = !state.delays_marking;
  ta_world_turn_cycle(&runtime_world, model.dead, domains);
  for (size_t i = 0, begun = 0; i < MODEL_HEAPS; i++) {
    struct model_heap *const heap = &model.heaps[(turn.first_heap + i) % MODEL_HEAPS];
    if (heap->state != MODEL_RUNNING)
      continue;
    if (begun == turn.closing_after)
      close_ending_heaps();
    begin_cycle(heap, ++begun == domains);
  }
  if (turn.compacts && !state.is_out_of_memory)
    compact();
}

void runtime_stop(void) {
  harness_say("shut down");
  system_refuse(SYSTEM_NODE, 0, 0);
  runtime_adopt_all(&model.heaps[0]);
  /* Every block is now to be finalised. Any that the model calls dead may be. */
  FOR_EACH_BLOCK(block) {
    model_paint(block, model.dead);
  }
  FOR_EACH_HEAP(heap) {
    if (heap->state != MODEL_UNUSED) {
      ta_local_destroy(heap->local);
      runtime_close(heap);
    }
  }
  ta_depot_give_back_all(&runtime_world.depot);
  compare();
  system_stop();
}
