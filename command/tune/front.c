#include "command/tune/front.h"

#include <stdlib.h>
#include <string.h>

static bool gains_on(const struct ta_candidate *one, const struct ta_candidate *other) {
  return ta_candidate_beats(one, other, TA_TIME) || ta_candidate_beats(one, other, TA_MEMORY);
}

/* Whether `one` makes `other` needless. Noise may hide a real loss from the test of significance,
 * so this asks that the medians of `one` are no worse in either cost. */
static bool replaces(const struct ta_candidate *one, const struct ta_candidate *other) {
  return !ta_candidate_looks_worse(one, other, TA_TIME) &&
         !ta_candidate_looks_worse(one, other, TA_MEMORY);
}

static int by_time(const void *one, const void *other, void *field) {
  const struct ta_candidate *const all = ((const struct ta_field *)field)->candidates;
  const double a = ta_candidate_median(&all[*(const size_t *)one], TA_TIME);
  const double b = ta_candidate_median(&all[*(const size_t *)other], TA_TIME);
  return (a > b) - (a < b);
}

static void sort_by_time(const struct ta_field *field, struct ta_selection *selection) {
  qsort_r(selection->indices, selection->count, sizeof(size_t), by_time, (void *)field);
}

static void drop(struct ta_selection *selection, size_t place) {
  selection->count--;
  memmove(&selection->indices[place], &selection->indices[place + 1],
          (selection->count - place) * sizeof(size_t));
}

static void offer(const struct ta_field *field, struct ta_selection *front, size_t index) {
  const struct ta_candidate *const newcomer = &field->candidates[index];
  for (size_t i = 0; i < front->count; i++)
    if (!gains_on(newcomer, &field->candidates[front->indices[i]]))
      return;
  for (size_t i = front->count; i-- > 0;)
    if (replaces(newcomer, &field->candidates[front->indices[i]]))
      drop(front, i);
  front->indices[front->count++] = index;
}

struct ta_selection ta_front(const struct ta_field *field, size_t fewest_runs) {
  const struct ta_candidate *const all = field->candidates;
  struct ta_selection hopeful = {0}, front = {0};
  for (size_t i = 1; i < field->count; i++)
    if (all[i].rejection == NULL && all[i].runs >= fewest_runs && gains_on(&all[i], &all[0]))
      hopeful.indices[hopeful.count++] = i;
  sort_by_time(field, &hopeful);
  for (size_t changes = 0; changes <= TA_DIMENSIONS; changes++)
    for (size_t i = 0; i < hopeful.count; i++)
      if (ta_candidate_distance(&all[hopeful.indices[i]], &all[0]) == changes)
        offer(field, &front, hopeful.indices[i]);
  sort_by_time(field, &front);
  return front;
}

static double product(const struct ta_candidate *candidate) {
  return ta_candidate_median(candidate, TA_TIME) * ta_candidate_median(candidate, TA_MEMORY);
}

void ta_front_shorten(const struct ta_field *field, struct ta_selection *front, size_t most) {
  while (front->count > most) {
    size_t worst = 1;
    for (size_t i = 2; i + 1 < front->count; i++)
      if (product(&field->candidates[front->indices[i]]) >
          product(&field->candidates[front->indices[worst]]))
        worst = i;
    drop(front, worst);
  }
}
