#include "alloc/backoff.h"

#include "alloc/bounds.h"

#include <stdbool.h>

/* How far the footprint has risen again, if it is at `words` too soon after the last fall. */
static size_t early_rise(const struct ta_backoff *backoff, size_t words) {
  const size_t rise_words = words - ta_smaller(words, backoff->low_words);
  return backoff->elapsed_work_words / TA_BACKOFF_MOST_PATIENCE < rise_words ? rise_words : 0;
}

void ta_backoff_fell(struct ta_backoff *backoff, size_t before_words, size_t after_words) {
  backoff->risen_words =
      backoff->high_words == 0
          ? 0
          : backoff->risen_words +
                early_rise(backoff, ta_smaller(before_words, backoff->high_words));
  backoff->high_words = ta_larger(backoff->high_words, before_words);
  backoff->low_words = after_words;
  backoff->elapsed_work_words = 0;
}

/* Whether the footprint is back at `words` too soon. A rise that is small beside the rest of the
 * heap costs little, and so starts no hold, unless such rises keep coming. */
static bool is_regretted(const struct ta_backoff *backoff, size_t words) {
  const size_t small_words = backoff->held_words == 0 ? backoff->low_words / 4 : 0;
  const size_t rise_words = early_rise(backoff, words);
  return rise_words != 0 && backoff->risen_words + rise_words > small_words;
}

static void hold(struct ta_backoff *backoff, size_t words) {
  if (backoff->held_words == 0) {
    backoff->patience = ta_smaller(ta_larger(4 * backoff->patience, TA_BACKOFF_LEAST_PATIENCE),
                                   TA_BACKOFF_MOST_PATIENCE);
    backoff->peak_used_words = 0;
  }
  backoff->held_words = words;
  backoff->idle_work_words = 0;
}

static void watch_falls(struct ta_backoff *backoff, size_t footprint_words, size_t work_words) {
  const size_t regained_words = ta_smaller(footprint_words, backoff->high_words);
  if (regained_words > backoff->held_words && is_regretted(backoff, regained_words))
    hold(backoff, regained_words);
  backoff->elapsed_work_words += work_words;
  if (backoff->elapsed_work_words / TA_BACKOFF_MOST_PATIENCE > backoff->high_words) {
    if (backoff->held_words == 0)
      backoff->patience /= 4; /* what went back was not missed */
    backoff->high_words = 0;
  }
}

static void watch_hold(struct ta_backoff *backoff, size_t used_words, size_t work_words) {
  backoff->peak_used_words = ta_larger(backoff->peak_used_words, used_words);
  if (used_words > backoff->peak_used_words / 4 * 3)
    backoff->idle_work_words = 0;
  else
    backoff->idle_work_words +=
        ta_larger(work_words, backoff->held_words / TA_BACKOFF_IDLE_CYCLES + 1);
  if (backoff->idle_work_words >= backoff->patience * backoff->held_words)
    backoff->held_words = backoff->high_words = 0;
}

void ta_backoff_cycle(struct ta_backoff *backoff, size_t footprint_words, size_t used_words,
                      size_t work_words) {
  if (backoff->high_words != 0)
    watch_falls(backoff, footprint_words, work_words);
  if (backoff->held_words != 0)
    watch_hold(backoff, used_words, work_words);
}
