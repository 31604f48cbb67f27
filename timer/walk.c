#include "timer/walk.h"

#include "timer/recorder.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The budget is counted in steps. A step visits one block, and takes about 8 instructions. Steps
 * are earned by the program's counts and not by time, so that the walks do not depend on the
 * machine. A program spends at least 4 instructions on each young word, 30 on each promoted word,
 * and 60 on each block in each cycle. These constants give the walks 0.6% of that. Seven eighths of
 * it are kept for the walk at exit. */
enum { FREE_STEPS = 1 << 17, STEPS_PER_HOLE = 8, STEPS_PER_MAP = 8192, STEPS_PER_PART = 200 };
enum { YOUNG_WORDS_PER_STEP = 330, PROMOTED_WORDS_PER_STEP = 45, CYCLES_PER_WALK = 22 };

/* The program waits during a walk, so each has a limit, however much budget has been saved. */
enum { MOST_STEPS = 1 << 21, MOST_STEPS_ON_REQUEST = 1 << 24 };

static struct {
  uint64_t earned_by_cycles, spent;
  uint64_t whole_walk; /* what the last walk would have cost in full */
  uint64_t cycles_at_walk;
} steps;

/* The user has asked for the map, so a heap that has changed is walked whatever the budget. */
static bool wants_map;

static struct ta_header_layout header_layout;

/* The walk in progress. It is too large for a stack that may be nearly full. */
static struct {
  struct ta_survey survey; /* its `heap_words` are those of the parts so far */
  struct ta_heap_outline heap;
  uint64_t budget, cost, parts;
  double kept_per_word; /* the steps that a part leaves for each word of the later ones */
  uint64_t seen_words[TA_MAP_CELLS], free_words[TA_MAP_CELLS];
  uint64_t holes[TA_HOLE_CLASSES], hole_words[TA_HOLE_CLASSES]; /* in this part */
} walk;

/* Adds the `words` that begin `start` words into the heap to the cells in which they lie. */
static void spread(uint64_t *cells, uint64_t cell_words, uint64_t start, uint64_t words) {
  for (uint64_t cell = start / cell_words; words > 0 && cell < TA_MAP_CELLS; cell++) {
    const uint64_t part = ta_least(words, (cell + 1) * cell_words - start);
    cells[cell] += part;
    start += part;
    words -= part;
  }
}

static void note_hole(uint64_t start, uint64_t words) {
  struct ta_survey *const survey = &walk.survey;
  const unsigned size_class = (unsigned)(63 - __builtin_clzll(words)) % TA_HOLE_CLASSES;
  walk.holes[size_class]++;
  walk.hole_words[size_class] += words;
  ta_raise_to(&survey->largest_words, words);
  survey->cells[start / survey->cell_words % TA_MAP_CELLS].holes++;
  spread(walk.free_words, survey->cell_words, start, words);
}

/* Adds a part's holes to the survey, scaled up from what was walked to the whole part. A "lone"
 * hole, one of more than a sixteenth of what was walked, is no sign of others like it, and counts
 * only once. */
static void add_part_holes(uint64_t walked_words, uint64_t part_words) {
  uint64_t lone_words = 0;
  for (unsigned i = TA_HOLE_CLASSES; i-- > 0;) {
    if (walk.holes[i] == 0)
      continue;
    const bool lone = UINT64_C(16) << i > walked_words - lone_words;
    lone_words += lone ? walk.hole_words[i] : 0;
    const double scale =
        lone ? 1 : (double)(part_words - lone_words) / (double)(walked_words - lone_words);
    walk.survey.holes[i].count += (uint64_t)((double)walk.holes[i] * scale);
    walk.survey.holes[i].words += (uint64_t)((double)walk.hole_words[i] * scale);
    walk.holes[i] = walk.hole_words[i] = 0;
  }
}

/* Walks a part for at most `quota` steps, and returns those that it took. A partial walk has to
 * cover the part's start, the only place where a header is known to be. */
static uint64_t walk_part(const uintptr_t *first, const uintptr_t *end, uint64_t start,
                          uint64_t quota) {
  const struct ta_header_layout layout = header_layout;
  const uintptr_t *block = first;
  int64_t left = (int64_t)quota;
  for (; block < end && left > 0; left--) {
    const uintptr_t header = __atomic_load_n(block, __ATOMIC_RELAXED);
    const uint64_t words = (header >> layout.wosize_shift) + 1;
    if ((header & layout.hole_mask) == layout.hole_bits) {
      note_hole(start + (uint64_t)(block - first), words);
      left -= STEPS_PER_HOLE;
    }
    block += words;
  }
  const uint64_t part_words = (uint64_t)(end - first);
  const uint64_t walked_words = ta_least((uint64_t)(block - first), part_words);
  walk.survey.walked_words += walked_words;
  spread(walk.seen_words, walk.survey.cell_words, start, walked_words);
  add_part_holes(walked_words, part_words);
  return (uint64_t)((int64_t)quota - left);
}

/* Joins the cells in pairs, for a heap that turns out larger than its outline. */
static void double_cells(void) {
  struct ta_cell *const cells = walk.survey.cells;
  for (size_t i = 0; i < TA_MAP_CELLS / 2; i++) {
    walk.seen_words[i] = walk.seen_words[2 * i] + walk.seen_words[2 * i + 1];
    walk.free_words[i] = walk.free_words[2 * i] + walk.free_words[2 * i + 1];
    cells[i] = (struct ta_cell){.holes = cells[2 * i].holes + cells[2 * i + 1].holes,
                                .starts_chunk =
                                    cells[2 * i].starts_chunk || cells[2 * i + 1].starts_chunk};
  }
  for (size_t i = TA_MAP_CELLS / 2; i < TA_MAP_CELLS; i++) {
    walk.seen_words[i] = walk.free_words[i] = 0;
    cells[i] = (struct ta_cell){0};
  }
  walk.survey.cell_words *= 2;
}

void ta_walk_add(const uintptr_t *start, const uintptr_t *end, bool starts_chunk) {
  struct ta_survey *const survey = &walk.survey;
  const uint64_t earlier_words = survey->heap_words;
  survey->heap_words += (uint64_t)(end - start);
  while (survey->heap_words > survey->cell_words * TA_MAP_CELLS)
    double_cells();
  survey->cells[earlier_words / survey->cell_words % TA_MAP_CELLS].starts_chunk |= starts_chunk;
  const uint64_t later_words = ta_excess(walk.heap.words, survey->heap_words);
  const uint64_t quota =
      ta_excess(walk.budget, walk.cost + (uint64_t)(walk.kept_per_word * (double)later_words));
  walk.cost += walk_part(start, end, earlier_words, quota + 1);
  walk.parts++;
}

/* The runtime's total of free words is exact, so estimates that add up to more are scaled down. */
static void fit_estimates(struct ta_survey *survey) {
  uint64_t words = 0;
  for (size_t i = 0; i < TA_HOLE_CLASSES; i++)
    words += survey->holes[i].words;
  for (size_t i = 0; i < TA_HOLE_CLASSES && words > survey->free_words; i++) {
    const double scale = (double)survey->free_words / (double)words;
    const uint64_t count = survey->holes[i].count;
    survey->holes[i].count = count - (uint64_t)((double)count * (1 - scale));
    survey->holes[i].words = (uint64_t)((double)survey->holes[i].words * scale);
  }
}

static void begin(struct ta_heap_outline heap, uint64_t budget) {
  const struct ta_survey *const last = &ta_record->survey;
  ta_raise_to(&heap.words, 1);
  /* The first walk expects the worst case, a block in every two words. */
  const double expected_steps =
      (double)heap.words *
      (last->at == 0 ? 0.5 : (double)steps.whole_walk / (double)last->heap_words);
  memset(&walk, 0, sizeof walk);
  walk.heap = heap;
  walk.budget = budget;
  walk.survey.cell_words = (heap.words + TA_MAP_CELLS - 1) / TA_MAP_CELLS;
  /* Each part leaves the later ones their share of the budget, by size. If the budget should cover
   * the whole heap, it leaves only a quarter of that, so that a part of small blocks is not cut
   * short. */
  walk.kept_per_word =
      (double)budget / (double)heap.words / ((double)budget >= expected_steps ? 4 : 1);
}

void ta_walk_end(uint64_t free_words, uint64_t at) {
  struct ta_survey *const survey = &walk.survey;
  if (survey->walked_words == 0)
    return; /* the heap has no memory yet */
  survey->free_words = free_words;
  for (size_t i = 0; i < TA_MAP_CELLS; i++)
    survey->cells[i].free_percent =
        walk.seen_words[i] == 0
            ? TA_UNVISITED
            : (uint8_t)ta_least(100, (100 * walk.free_words[i] + walk.seen_words[i] / 2) /
                                         walk.seen_words[i]);
  fit_estimates(survey);
  steps.spent += walk.cost + STEPS_PER_MAP + STEPS_PER_PART * walk.parts;
  steps.whole_walk =
      (uint64_t)((double)walk.cost * (double)survey->heap_words / (double)survey->walked_words);
  steps.cycles_at_walk = walk.heap.cycles;
  /* If the process is killed during the copy, the record has no survey rather than half of one. */
  __atomic_store_n(&ta_record->survey.at, 0, __ATOMIC_SEQ_CST);
  ta_record->survey = *survey;
  __atomic_store_n(&ta_record->survey.at, at, __ATOMIC_RELEASE);
}

void ta_walk_prepare(const char *folder, struct ta_header_layout layout) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/" TA_WANTS_MAP, folder);
  wants_map = access(path, F_OK) == 0;
  header_layout = layout;
}

static bool differs(uint64_t a, uint64_t b, uint64_t by) {
  return ta_excess(a, b) + ta_excess(b, a) > by;
}

static bool has_changed(const struct ta_survey *survey, struct ta_heap_outline heap) {
  return survey->at == 0 || differs(heap.words, survey->heap_words, heap.words / 4) ||
         differs(heap.free_words, survey->free_words, heap.words / 8);
}

static bool is_partial(const struct ta_survey *survey) {
  return survey->walked_words < survey->heap_words;
}

static uint64_t earned_steps(void) {
  uint64_t earned = FREE_STEPS + steps.earned_by_cycles;
  /* The runtime numbers its domains from 0, without gaps. */
  for (const struct ta_domain *domain = ta_record->domains;
       domain < ta_record->domains + TA_DOMAINS && domain->first_at != 0; domain++)
    earned += domain->counts[TA_MINOR_WORDS] / YOUNG_WORDS_PER_STEP +
              domain->counts[TA_PROMOTED_WORDS] / PROMOTED_WORDS_PER_STEP;
  return earned;
}

bool ta_walk_begin_if_due(struct ta_heap_outline heap) {
  const struct ta_survey *const survey = &ta_record->survey;
  steps.earned_by_cycles += steps.whole_walk / CYCLES_PER_WALK;
  /* A heap that has changed is walked at once, if only in part. Otherwise the budget is saved until
   * it covers a whole walk. */
  const uint64_t saved = ta_least(ta_excess(earned_steps() / 8, steps.spent), MOST_STEPS);
  const bool changed = has_changed(survey, heap);
  const bool is_due = changed ? wants_map || saved >= STEPS_PER_MAP
                              : is_partial(survey) && saved >= 2 * steps.whole_walk;
  if (is_due)
    begin(heap, changed && wants_map ? MOST_STEPS_ON_REQUEST : saved);
  return is_due;
}

bool ta_walk_begin_at_exit(struct ta_heap_outline heap) {
  const struct ta_survey *const survey = &ta_record->survey;
  const uint64_t saved = wants_map ? MOST_STEPS_ON_REQUEST : ta_excess(earned_steps(), steps.spent);
  /* Keep a whole walk from the end of the last cycle. One made now would count the garbage of the
   * unfinished cycle as in use. */
  const bool is_recent = steps.cycles_at_walk == heap.cycles &&
                         !differs(heap.words, survey->heap_words, survey->heap_words / 4);
  const bool is_due = survey->at == 0 || is_partial(survey) || !is_recent;
  if (is_due)
    begin(heap, ta_least(saved, MOST_STEPS_ON_REQUEST));
  return is_due;
}

void ta_walk_forget(void) {
  memset(&steps, 0, sizeof steps);
}
