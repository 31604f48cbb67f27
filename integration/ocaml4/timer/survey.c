#include "integration/ocaml4/timer/survey.h"

#include "integration/ocaml4/timer/internals.h"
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
enum { FREE_STEPS = 1 << 17, STEPS_PER_HOLE = 8, STEPS_PER_MAP = 8192, STEPS_PER_CHUNK = 200 };
enum { YOUNG_WORDS_PER_STEP = 330, PROMOTED_WORDS_PER_STEP = 45, CYCLES_PER_WALK = 22 };

/* The program waits during a walk, so each has a limit, however much budget has been saved. */
enum { MOST_STEPS = 1 << 21, MOST_STEPS_ON_REQUEST = 1 << 24 };

static struct {
  uint64_t earned_by_cycles, spent;
  uint64_t whole_walk; /* what the last walk would have cost in full */
  intnat cycles_at_walk;
} steps;

/* The user has asked for the map, so a heap that has changed is walked whatever the budget. */
static bool wants_map;

struct walk {
  struct ta_survey *survey;
  uint64_t seen_words[TA_MAP_CELLS], free_words[TA_MAP_CELLS];
  uint64_t holes[TA_HOLE_CLASSES], hole_words[TA_HOLE_CLASSES]; /* in this chunk */
};

/* Adds the `words` that begin `start` words into the heap to the cells in which they lie. */
static void spread(uint64_t *cells, uint64_t cell_words, uint64_t start, uint64_t words) {
  for (uint64_t cell = start / cell_words; words > 0 && cell < TA_MAP_CELLS; cell++) {
    const uint64_t part = ta_least(words, (cell + 1) * cell_words - start);
    cells[cell] += part;
    start += part;
    words -= part;
  }
}

static void note_hole(struct walk *walk, uint64_t start, uint64_t words) {
  struct ta_survey *const survey = walk->survey;
  const unsigned size_class = (unsigned)(63 - __builtin_clzll(words)) % TA_HOLE_CLASSES;
  walk->holes[size_class]++;
  walk->hole_words[size_class] += words;
  ta_raise_to(&survey->largest_words, words);
  survey->cells[start / survey->cell_words % TA_MAP_CELLS].holes++;
  spread(walk->free_words, survey->cell_words, start, words);
}

/* Adds a chunk's holes to the survey, scaled up from the part that was walked to the whole chunk. A
 * "lone" hole, one of more than a sixteenth of that part, is no sign of others like it, and counts
 * only once. */
static void add_chunk_holes(struct walk *walk, uint64_t walked_words, uint64_t chunk_words) {
  uint64_t lone_words = 0;
  for (unsigned i = TA_HOLE_CLASSES; i-- > 0;) {
    if (walk->holes[i] == 0)
      continue;
    const bool lone = UINT64_C(16) << i > walked_words - lone_words;
    lone_words += lone ? walk->hole_words[i] : 0;
    const double scale =
        lone ? 1 : (double)(chunk_words - lone_words) / (double)(walked_words - lone_words);
    walk->survey->holes[i].count += (uint64_t)((double)walk->holes[i] * scale);
    walk->survey->holes[i].words += (uint64_t)((double)walk->hole_words[i] * scale);
    walk->holes[i] = walk->hole_words[i] = 0;
  }
}

/* Walks a chunk for at most `quota` steps, and returns those that it took. A partial walk has to
 * cover the chunk's start, the only place where a header is known to be. */
static uint64_t walk_chunk(struct walk *walk, const char *chunk, uint64_t start, uint64_t quota) {
  const header_t *const first = (const header_t *)chunk, *const end = first + ta_chunk_words(chunk);
  const header_t *block = first;
  int64_t left = (int64_t)quota;
  for (; block < end && left > 0; left--) {
    const header_t header = *block;
    if (Is_blue_hd(header)) {
      note_hole(walk, start + (uint64_t)(block - first), Whsize_hd(header));
      left -= STEPS_PER_HOLE;
    }
    block += Whsize_hd(header);
  }
  const uint64_t walked_words = ta_least((uint64_t)(block - first), ta_chunk_words(chunk));
  walk->survey->walked_words += walked_words;
  walk->survey->cells[start / walk->survey->cell_words % TA_MAP_CELLS].starts_chunk = true;
  spread(walk->seen_words, walk->survey->cell_words, start, walked_words);
  add_chunk_holes(walk, walked_words, ta_chunk_words(chunk));
  return (uint64_t)((int64_t)quota - left);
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

static void survey_heap(struct ta_survey *survey, uint64_t budget, uint64_t at) {
  static struct walk walk; /* too large for a stack that may be nearly full */
  const uint64_t heap_words = (uint64_t)Caml_state->stat_heap_wsz;
  /* The first walk expects the worst case, a block in every two words. */
  const double expected_steps =
      (double)heap_words *
      (survey->at == 0 ? 0.5 : (double)steps.whole_walk / (double)survey->heap_words);
  memset(survey, 0, sizeof *survey);
  memset(&walk, 0, sizeof walk);
  walk.survey = survey;
  survey->heap_words = heap_words;
  survey->free_words = caml_fl_cur_wsz;
  survey->cell_words = heap_words / TA_MAP_CELLS + (heap_words % TA_MAP_CELLS != 0);
  /* Each chunk leaves the later ones their share of the budget, by size. If the budget should cover
   * the whole heap, it leaves only a quarter of that, so that a chunk of small blocks is not cut
   * short. */
  const double kept_per_word =
      (double)budget / (double)heap_words / ((double)budget >= expected_steps ? 4 : 1);
  uint64_t start = 0, cost = 0;
  for (const char *chunk = caml_heap_start; chunk != NULL && start < heap_words;
       chunk = Chunk_next(chunk)) {
    const uint64_t later_words = ta_excess(heap_words, start + ta_chunk_words(chunk));
    const uint64_t quota =
        ta_excess(budget, cost + (uint64_t)(kept_per_word * (double)later_words));
    cost += walk_chunk(&walk, chunk, start, quota + 1);
    start += ta_chunk_words(chunk);
  }
  for (size_t i = 0; i < TA_MAP_CELLS; i++)
    survey->cells[i].free_percent =
        walk.seen_words[i] == 0
            ? TA_UNVISITED
            : (uint8_t)ta_least(100, (100 * walk.free_words[i] + walk.seen_words[i] / 2) /
                                         walk.seen_words[i]);
  fit_estimates(survey);
  steps.spent += cost + STEPS_PER_MAP + STEPS_PER_CHUNK * (uint64_t)Caml_state->stat_heap_chunks;
  steps.whole_walk = (uint64_t)((double)cost * (double)heap_words / (double)survey->walked_words);
  steps.cycles_at_walk = Caml_state->stat_major_collections;
  survey->at = at;
}

void ta_survey_start(const char *folder) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/" TA_WANTS_MAP, folder);
  wants_map = access(path, F_OK) == 0;
}

static bool differs(uint64_t a, uint64_t b, uint64_t by) {
  return ta_excess(a, b) + ta_excess(b, a) > by;
}

static bool has_changed(const struct ta_survey *survey) {
  const uint64_t heap_words = (uint64_t)Caml_state->stat_heap_wsz;
  return survey->at == 0 || differs(heap_words, survey->heap_words, heap_words / 4) ||
         differs(caml_fl_cur_wsz, survey->free_words, heap_words / 8);
}

static bool is_partial(const struct ta_survey *survey) {
  return survey->walked_words < survey->heap_words;
}

static uint64_t earned_steps(void) {
  const uint64_t *const counts = ta_record->domains[0].counts;
  return FREE_STEPS + steps.earned_by_cycles + counts[TA_MINOR_WORDS] / YOUNG_WORDS_PER_STEP +
         counts[TA_PROMOTED_WORDS] / PROMOTED_WORDS_PER_STEP;
}

void ta_survey_consider(uint64_t at) {
  struct ta_survey *const survey = &ta_record->survey;
  steps.earned_by_cycles += steps.whole_walk / CYCLES_PER_WALK;
  /* A heap that has changed is walked at once, if only in part. Otherwise the budget is saved until
   * it covers a whole walk. */
  const uint64_t saved = ta_least(ta_excess(earned_steps() / 8, steps.spent), MOST_STEPS);
  const bool changed = has_changed(survey);
  if (changed && wants_map)
    survey_heap(survey, MOST_STEPS_ON_REQUEST, at);
  else if (changed ? saved >= STEPS_PER_MAP : is_partial(survey) && saved >= 2 * steps.whole_walk)
    survey_heap(survey, saved, at);
}

void ta_survey_at_exit(uint64_t at) {
  struct ta_survey *const survey = &ta_record->survey;
  const uint64_t saved = wants_map ? MOST_STEPS_ON_REQUEST : ta_excess(earned_steps(), steps.spent);
  /* Keep a whole walk from the end of the last cycle. One made now would count the garbage of the
   * unfinished cycle as in use. */
  const bool is_recent =
      steps.cycles_at_walk == Caml_state->stat_major_collections &&
      !differs((uint64_t)Caml_state->stat_heap_wsz, survey->heap_words, survey->heap_words / 4);
  if (survey->at == 0 || is_partial(survey) || !is_recent)
    survey_heap(survey, ta_least(saved, MOST_STEPS_ON_REQUEST), at);
}

void ta_survey_forget(void) {
  memset(&steps, 0, sizeof steps);
}
