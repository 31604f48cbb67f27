#include "alloc/domains/vacancy.h"

#include "alloc/bounds.h"

enum {
  MOST_REGRETS = 3,
  LEAST_TRIMMED_SLABS = (16 << 20) / TA_SLAB_BYTES,
  /* A heap of a few large blocks can run a thousand cycles while they are faulted in once. */
  REGRET_LOG = 4,
  RECENT_CYCLES = 1024, /* for so long a trim can be regretted, or for one wait if that is longer */
};

/* Whether an annex of this size leaves half of its record idle, and `least_slabs` besides. */
static bool is_far_below(const struct ta_vacancy *vacancy, size_t slabs, size_t least_slabs) {
  return 2 * slabs + least_slabs <= vacancy->record_slabs;
}

size_t ta_vacancy_note(struct ta_vacancy *vacancy, size_t slabs) {
  vacancy->needed_slabs = ta_larger(vacancy->needed_slabs, slabs);
  if (slabs < vacancy->record_slabs) {
    vacancy->has_room |= is_far_below(vacancy, slabs, TA_UNIT_SLABS);
    return 0;
  }
  if (vacancy->trimmed_slabs != 0 && slabs > vacancy->trimmed_slabs / 2) {
    vacancy->regrets += vacancy->regrets < MOST_REGRETS;
    vacancy->trimmed_slabs = 0;
  }
  const size_t new_slabs = slabs - vacancy->record_slabs;
  ta_vacancy_clear(vacancy, slabs);
  return new_slabs;
}

void ta_vacancy_clear(struct ta_vacancy *vacancy, size_t slabs) {
  vacancy->record_slabs = slabs;
  vacancy->has_room = false;
}

static bool trims(struct ta_vacancy *vacancy, size_t needed_slabs, size_t slabs) {
  if (!is_far_below(vacancy, needed_slabs, LEAST_TRIMMED_SLABS))
    return false;
  vacancy->trimmed_slabs = vacancy->record_slabs;
  vacancy->quiet_cycles = 0;
  ta_vacancy_clear(vacancy, slabs);
  return true;
}

bool ta_vacancy_end_cycle(struct ta_vacancy *vacancy, size_t slabs) {
  vacancy->quiet_cycles++;
  if (++vacancy->cycles < (uint32_t)TA_LEAST_PATIENCE << REGRET_LOG * vacancy->regrets)
    return false;
  if (vacancy->trimmed_slabs != 0 && vacancy->quiet_cycles >= RECENT_CYCLES) {
    vacancy->regrets -= vacancy->regrets > 0;
    vacancy->trimmed_slabs = 0;
  }
  const size_t needed_slabs = vacancy->needed_slabs;
  vacancy->cycles = 0;
  vacancy->needed_slabs = slabs;
  return trims(vacancy, needed_slabs, slabs);
}

bool ta_vacancy_compact(struct ta_vacancy *vacancy, size_t slabs) {
  return vacancy->regrets == 0 && trims(vacancy, slabs, slabs);
}
