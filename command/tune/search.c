#include "command/tune/search.h"

#include "command/base/json.h"
#include "command/base/text.h"
#include "command/report/format.h"
#include "command/tune/budget.h"
#include "command/tune/overrides.h"
#include "command/tune/setting.h"

#include <math.h>

enum { LEVELS = 5, COMBINATIONS = 6, LEADERS = 4, K = 1 << 10, M = 1 << 20, END = -1 };

/* Those that most often pay come first, in case the budget ends the search. */
static const long levels[TA_DIMENSIONS][LEVELS] = {
    [TA_ALLOCATOR] = {TA_TREE, TA_BEST_FIT, TA_NEXT_FIT, END, END},
    [TA_MINOR_HEAP] = {4L * M, 1L * M, 32L * K, 256L * K, 32L * M},
    [TA_SPACE_OVERHEAD] = {400, 40, 200, 80, 120},
};

_Static_assert(4 * (LEVELS + 1) * (LEVELS + 1) <= TA_MOST_CANDIDATES, "every combination fits");

size_t ta_search_most_runs(size_t repeats) {
  const size_t opening = 3, alone = 3 + 2 * LEVELS;
  return opening + alone + COMBINATIONS + repeats * (LEADERS + 1);
}

static void run(struct ta_study *study, struct ta_candidate *candidate) {
  json_t *const report = ta_study_run(study, candidate);
  if (report != NULL && candidate->rejection != NULL)
    ta_overrides_explain(study, candidate, report);
  json_decref(report);
}

static struct ta_budget budget_of(const struct ta_study *study) {
  return (struct ta_budget){study->budget_s, study->spent_s, study->runs, study->repeats};
}

static void try_once(struct ta_study *study, struct ta_setting setting) {
  struct ta_candidate *const candidate = ta_study_candidate(study, setting);
  if (candidate->runs != 0 || candidate->rejection != NULL)
    return;
  if (ta_budget_allows_exploring(budget_of(study)))
    run(study, candidate);
  else
    study->is_hurried = true;
}

/* A minor heap gains nothing from being larger than all that the program allocates. OCaml 5 has no
 * policies, so the tree is the only alternative to its pools. */
static bool is_worth_trying(enum ta_dimension dimension, long number, long own,
                            double minor_words) {
  if (dimension == TA_ALLOCATOR && own == TA_POOLS)
    return number == TA_TREE;
  return number != own &&
         (dimension != TA_MINOR_HEAP || number < own || !((double)number > minor_words));
}

static void vary_alone(struct ta_study *study, double minor_words) {
  const struct ta_setting own = study->field.candidates[0].setting;
  for (size_t level = 0; level < LEVELS; level++)
    for (enum ta_dimension i = 0; i < TA_DIMENSIONS; i++) {
      struct ta_setting setting = own;
      setting.values[i] = levels[i][level];
      if (study->tunable[i] && setting.values[i] != END &&
          is_worth_trying(i, setting.values[i], own.values[i], minor_words))
        try_once(study, setting);
    }
}

/* `single` differs from the baseline in one dimension. Adds a copy of each of the first `entries`
 * predictions with that change too, and with its costs multiplied by that change's effect. */
static void multiply_out(struct ta_field *predicted, size_t entries,
                         const struct ta_candidate *single, enum ta_dimension dimension) {
  for (size_t i = 0; i < entries; i++) {
    struct ta_candidate *const combined = &predicted->candidates[predicted->count++];
    *combined = predicted->candidates[i];
    combined->setting.values[dimension] = single->setting.values[dimension];
    for (enum ta_metric cost = TA_TIME; cost <= TA_MEMORY; cost++)
      combined->samples[cost][0] *=
          ta_candidate_median(single, cost) / predicted->candidates[0].samples[cost][0];
  }
}

static void combine(struct ta_study *study) {
  static struct ta_field predicted;
  const struct ta_candidate *const all = study->field.candidates;
  predicted.count = 1;
  predicted.candidates[0] = (struct ta_candidate){.setting = all[0].setting, .runs = 1};
  for (enum ta_metric cost = TA_TIME; cost <= TA_MEMORY; cost++)
    predicted.candidates[0].samples[cost][0] = fmax(ta_candidate_median(&all[0], cost), 1e-6);
  for (enum ta_dimension dimension = 0; dimension < TA_DIMENSIONS; dimension++) {
    const size_t entries = predicted.count;
    for (size_t i = 1; i < study->field.count; i++)
      if (all[i].runs > 0 && all[i].rejection == NULL &&
          ta_candidate_distance(&all[i], &all[0]) == 1 &&
          all[i].setting.values[dimension] != all[0].setting.values[dimension] &&
          predicted.count + entries <= TA_MOST_CANDIDATES)
        multiply_out(&predicted, entries, &all[i], dimension);
  }
  struct ta_selection best = ta_front(&predicted, 1);
  ta_front_shorten(&predicted, &best, COMBINATIONS);
  for (size_t i = 0; i < best.count; i++)
    try_once(study, predicted.candidates[best.indices[i]].setting);
}

/* The candidates to run again in the next round. They are chosen by their medians alone, since the
 * purpose of the rounds is to find out whether a lead is more than noise. One that could no longer
 * reach TA_FEWEST_RUNS in the remaining rounds is left out. */
static struct ta_selection leaders(const struct ta_field *field, size_t rounds_left, size_t most) {
  static struct ta_field medians;
  medians = *field;
  for (size_t i = 0; i < field->count; i++) {
    if (field->candidates[i].runs == 0)
      continue;
    medians.candidates[i].runs = 1;
    if (field->candidates[i].runs + rounds_left < TA_FEWEST_RUNS)
      medians.candidates[i].rejection = "too late";
    for (enum ta_metric cost = TA_TIME; cost <= TA_MEMORY; cost++)
      medians.candidates[i].samples[cost][0] = ta_candidate_median(&field->candidates[i], cost);
  }
  struct ta_selection front = ta_front(&medians, 1);
  ta_front_shorten(&medians, &front, most < 2 ? 2 : most);
  front.count = front.count < most ? front.count : most;
  return front;
}

static void confirm(struct ta_study *study) {
  struct ta_candidate *const all = study->field.candidates;
  const size_t most = ta_budget_leaders(budget_of(study), LEADERS);
  study->is_hurried |= most < LEADERS;
  for (size_t rounds_left = study->repeats; rounds_left > 0; rounds_left--) {
    const struct ta_selection chosen = leaders(&study->field, rounds_left, most);
    struct ta_selection round = {.count = 1};
    for (size_t i = 0; i < chosen.count; i++)
      if (all[chosen.indices[i]].runs < study->repeats)
        round.indices[round.count++] = chosen.indices[i];
    if (round.count == 1 && all[0].runs >= TA_FEWEST_RUNS)
      return;
    /* Rotate the order in each round, so that no candidate always runs after the same other one. */
    for (size_t i = 0; i < round.count; i++)
      run(study, &all[round.indices[(i + rounds_left) % round.count]]);
  }
}

static void check_repeatable(struct ta_study *study, const json_t *first, const json_t *second) {
  const double before = ta_figure(first, "allocated_words");
  const double after = ta_figure(second, "allocated_words");
  if (fabs(after - before) > 0.2 * fmax(before, after))
    ta_study_note(study, ta_format("The first run allocated %s words and the second %s. Runs that "
                                   "do different work cannot be compared: if the program keeps a "
                                   "cache, tune a script that clears it first.",
                                   ta_count(before).text, ta_count(after).text));
}

void ta_search(struct ta_study *study) {
  json_t *const warm_up = ta_study_begin(study);
  json_t *const report = ta_study_run(study, study->field.candidates);
  if (report != NULL) {
    check_repeatable(study, warm_up, report);
    study->field.candidates[0].setting = ta_setting_in(report);
    ta_overrides_probe(study);
    vary_alone(study, ta_figure(report, "minor_words"));
    combine(study);
    confirm(study);
  }
  if (study->state == TA_GOING && study->is_hurried)
    study->state = TA_OUT_OF_TIME;
  json_decref(report);
  json_decref(warm_up);
}
