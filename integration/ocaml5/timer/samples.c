#include "integration/ocaml5/timer/samples.h"

#include "integration/common/timer/minors.h"
#include "integration/ocaml5/timer/internals.h"
#include "timer/recorder.h"
#include "timer/sites.h"

#include <string.h>

/* The runtime asks for a slice once direct major allocation exceeds a fifth of the minor heap. */
enum { DIRECT_SLICES_PER_MINOR_HEAP = 5 };

/* The trigger moves by up to 1/32 of the minor heap each way. That covers a whole turn of any loop
 * that allocates up to 1/16 of it. A longer loop seldom meets the trigger at the same place twice.
 */
enum { LEEWAYS_PER_MINOR_HEAP = 32 };

/* How far above the trigger young_ptr can be when the runtime acts on it: the runtime does so as
 * soon as a block of the largest size would no longer fit. */
enum { REACH_WORDS = 2 * Whsize_wosize(Max_young_wosize) };

static struct domain {
  _Alignas(64) const value *trigger;
  uint64_t young_words, direct_words; /* the counts at the last sample of each kind */
  uint64_t young_words_at_minor, direct_words_at_slice;
} domains[TA_DOMAINS];

/* The trigger for the minor heap that has just been emptied. Some programs cause minor collections
 * before it is half full, and so never reach the usual trigger. For them it moves into the part
 * that they do use, once for each minor heap's worth of words. */
static value *choose_trigger(const struct domain *domain, uint64_t young_words) {
  const caml_domain_state *const own = Caml_state;
  const uint64_t used_words = young_words - domain->young_words_at_minor;
  if (used_words + REACH_WORDS < own->minor_heap_wsz / 2 &&
      young_words - domain->young_words > own->minor_heap_wsz)
    return own->young_end - REACH_WORDS - ta_random_below(used_words + 1);
  const uint64_t leeway_words = own->minor_heap_wsz / LEEWAYS_PER_MINOR_HEAP;
  /* Leave the trigger alone if the next slice has much marking to do. It may end the cycle, which
   * empties the minor heap, and moving that moment would shift every later collection. The ends of
   * cycles then spread the samples anyway. */
  if (own->sweeping_done && own->allocated_words > leeway_words)
    return own->young_trigger;
  return own->young_trigger - leeway_words + ta_random_below(2 * leeway_words + 1);
}

void ta_samples_after_minor(void) {
  struct domain *const domain = &domains[Caml_state->id];
  const uint64_t young_words = ta_record->domains[Caml_state->id].counts[TA_MINOR_WORDS];
  /* The debug runtime asserts that the trigger is in the middle. */
  if (caml_failed_assert == NULL)
    Caml_state->young_trigger = choose_trigger(domain, young_words);
  domain->trigger = Caml_state->young_trigger;
  domain->young_words_at_minor = young_words;
}

void ta_samples_at_slice(void) {
  const caml_domain_state *const own = Caml_state;
  const uint64_t *const counts = ta_record->domains[own->id].counts;
  const uint64_t direct_words = ta_excess(counts[TA_MAJOR_WORDS], counts[TA_PROMOTED_WORDS]);
  struct domain *const domain = &domains[own->id];
  if (direct_words - domain->direct_words_at_slice >
      own->minor_heap_wsz / DIRECT_SLICES_PER_MINOR_HEAP) {
    ta_sites_sample(0, direct_words - domain->direct_words);
    domain->direct_words = direct_words;
  } else if (domain->trigger != NULL && own->young_trigger == own->young_start &&
             (uintptr_t)(own->young_ptr - domain->trigger) < REACH_WORDS) {
    ta_minors_sample(counts[TA_MINOR_WORDS] - domain->young_words);
    domain->young_words = counts[TA_MINOR_WORDS];
    domain->trigger = NULL;
  }
  domain->direct_words_at_slice = direct_words;
}

void ta_samples_forget(void) {
  memset(domains, 0, sizeof domains);
}
