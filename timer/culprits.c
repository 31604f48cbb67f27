#include "timer/culprits.h"

#include "timer/recorder.h"
#include "timer/sites.h"

#include <string.h>

static struct current {
  _Alignas(64) enum ta_cause cause;
  struct ta_culprit *culprit; /* NULL if no OCaml code is to blame */
} currents[TA_DOMAINS];

/* The figures that set the pace, as the last cycle ended; and that cycle's cause, if it was paced.
 */
static struct pace {
  uint64_t all, custom, major_words, promoted_words;
  enum ta_cause cause;
} last;

/* The cause's entry for this caller. If there is no room, it takes over the least frequent. */
static struct ta_culprit *culprit_for(enum ta_cause cause, const struct ta_caller *caller) {
  struct ta_culprit *const culprits = ta_record->culprits[cause], *found = culprits;
  ta_recorder_lock();
  for (struct ta_culprit *each = culprits; each < culprits + TA_CULPRITS; each++) {
    if (ta_site_is(&each->site, caller)) {
      found = each;
      break;
    }
    if (each->site.samples < found->site.samples)
      found = each;
  }
  if (!ta_site_is(&found->site, caller)) {
    *found = (struct ta_culprit){0};
    ta_site_set(&found->site, caller);
  }
  found->site.samples++;
  ta_recorder_unlock();
  return found;
}

void ta_culprits_blame(unsigned domain, enum ta_cause cause) {
  currents[domain] = (struct current){cause, NULL};
  if (cause == TA_BY_PROMOTION)
    return;
  const struct ta_caller caller = ta_caller_find(TA_FOR_CULPRIT);
  if (caller.pc != 0)
    currents[domain].culprit = culprit_for(cause, &caller);
}

enum ta_cause ta_culprits_cause(unsigned domain) {
  return currents[domain].cause;
}

void ta_culprits_charge(unsigned domain, uint64_t cpu_ns) {
  const struct current *const current = &currents[domain];
  if (current->cause == TA_BY_PROMOTION)
    return;
  ta_add_to(&ta_record->caused[current->cause].ns, cpu_ns);
  if (current->culprit != NULL)
    ta_add_to(&current->culprit->ns, cpu_ns);
}

void ta_culprits_count_minor(unsigned domain) {
  if (currents[domain].cause != TA_BY_PROMOTION)
    ta_add_to(&ta_record->caused[currents[domain].cause].minors, 1);
}

void ta_culprits_note_recursion(void) {
  const struct ta_caller caller = ta_caller_find(TA_FOR_RECURSION);
  if (caller.pc != 0)
    culprit_for(TA_BY_RECURSION, &caller);
}

static enum ta_cause pace_setter(void) {
  struct pace now = {ta_recorder_total(TA_PACE), ta_recorder_total(TA_CUSTOM_PACE),
                     ta_recorder_total(TA_MAJOR_WORDS), ta_recorder_total(TA_PROMOTED_WORDS),
                     last.cause};
  if (2 * (now.custom - last.custom) > now.all - last.all)
    now.cause = TA_BY_CUSTOM_BLOCKS;
  else if (now.major_words != last.major_words)
    now.cause = now.major_words - last.major_words > 2 * (now.promoted_words - last.promoted_words)
                    ? TA_BY_LARGE_BLOCKS
                    : TA_BY_PROMOTION;
  last = now;
  return now.cause;
}

/* When the list is full, every second cycle is dropped, and later ones are kept as sparsely. */
static void list_cycle(enum ta_cause cause) {
  struct ta_record *const record = ta_record;
  if (record->cycles_seen >> record->cycles_shift == TA_CYCLES) {
    for (size_t i = 0; i < TA_CYCLES / 2; i++)
      record->cycles[i] = record->cycles[2 * i];
    record->cycles_shift++;
  }
  const uint64_t slot = record->cycles_seen >> record->cycles_shift;
  if (slot << record->cycles_shift == record->cycles_seen)
    record->cycles[slot % TA_CYCLES] = (struct ta_cycle){record->domains[0].last_at, cause};
  record->cycles_seen++;
}

void ta_culprits_count_cycle(void) {
  enum ta_cause cause = pace_setter();
  for (size_t i = 0; i < ta_record->domain_count && i < TA_DOMAINS; i++)
    if (ta_cause_forces_cycles(currents[i].cause) || currents[i].cause == TA_BY_GC_MAJOR_SLICE)
      cause = currents[i].cause;
  ta_record->caused[cause].cycles++;
  list_cycle(cause);
}

void ta_culprits_forget(void) {
  memset(currents, 0, sizeof currents);
  last = (struct pace){0};
}
