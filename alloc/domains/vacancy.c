#include "alloc/domains/vacancy.h"

#include "alloc/bounds.h"
#include "alloc/clock.h"

enum { IDLE_SHARE = 8 };

/* Whether an annex of this size leaves a good part of its record idle, and `least_slabs` besides.
 */
static bool is_far_below(const struct ta_vacancy *vacancy, size_t slabs, size_t least_slabs) {
  return slabs + vacancy->record_slabs / IDLE_SHARE + least_slabs <= vacancy->record_slabs;
}

static uint64_t wait_ns(const struct ta_vacancy *vacancy) {
  return (uint64_t)vacancy->record_slabs * TA_WAIT_NS_PER_SLAB;
}

size_t ta_vacancy_note(struct ta_vacancy *vacancy, size_t slabs) {
  vacancy->needed_slabs = ta_larger(vacancy->needed_slabs, slabs);
  if (slabs < vacancy->record_slabs) {
    vacancy->has_room |= is_far_below(vacancy, slabs, TA_UNIT_SLABS);
    return 0;
  }
  const size_t new_slabs = slabs - vacancy->record_slabs;
  ta_vacancy_clear(vacancy, slabs);
  return new_slabs;
}

void ta_vacancy_clear(struct ta_vacancy *vacancy, size_t slabs) {
  vacancy->record_slabs = slabs;
  vacancy->has_room = false;
}

void ta_vacancy_absorb(struct ta_vacancy *vacancy, struct ta_vacancy *other, size_t other_slabs,
                       size_t joined_slabs) {
  /* The larger of the two idle amounts counts. Domains that follow one another use the same memory
   * of malloc's, so a sum would grow without end. */
  vacancy->record_slabs = ta_larger(vacancy->record_slabs + other_slabs,
                                    other->record_slabs + joined_slabs - other_slabs);
  ta_vacancy_note(vacancy, joined_slabs);
  *other = (struct ta_vacancy){0};
}

bool ta_vacancy_end_cycle(struct ta_vacancy *vacancy, size_t slabs) {
  if (!is_far_below(vacancy, vacancy->needed_slabs, TA_LEAST_TRIMMED_SLABS)) {
    vacancy->is_waiting = false;
    vacancy->needed_slabs = slabs;
    return false;
  }
  const uint64_t ns = ta_clock_read_ns(CLOCK_MONOTONIC);
  if (!vacancy->is_waiting)
    vacancy->waiting_since_ns = ns;
  vacancy->is_waiting = true;
  return ns - vacancy->waiting_since_ns >= wait_ns(vacancy);
}

bool ta_vacancy_hurry(struct ta_vacancy *vacancy) {
  const uint64_t ns = ta_clock_read_ns(CLOCK_MONOTONIC);
  if (ns < vacancy->no_hurry_ns)
    return false;
  vacancy->no_hurry_ns = ns + wait_ns(vacancy);
  return true;
}

bool ta_vacancy_compact(struct ta_vacancy *vacancy, size_t slabs) {
  return is_far_below(vacancy, slabs, TA_LEAST_TRIMMED_SLABS) && ta_vacancy_hurry(vacancy);
}
