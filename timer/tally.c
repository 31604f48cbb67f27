#include "timer/tally.h"

#include "timer/recorder.h"

#include <stddef.h>

/* All the time that this thread has tallied, so that a finaliser's collections can be subtracted.
 */
TA_PER_THREAD uint64_t thread_gc_ns;
TA_PER_THREAD struct {
  struct ta_instant began;
  uint64_t gc_ns;
} finalisers;

void ta_tally_alive(unsigned domain, struct ta_instant now) {
  struct ta_domain *const own = &ta_record->domains[domain];
  if (own->first_at == 0) {
    own->first_at = domain == 0 ? ta_record->head.start_at : now.at;
    ta_recorder_lock();
    ta_raise_to(&ta_record->domain_count, domain + 1);
    ta_recorder_unlock();
  }
  own->last_at = now.at;
  /* A lower bound, for a process that ends without exit before the command has looked. */
  if (domain == 0)
    ta_raise_to(&ta_record->head.cpu_ns, ta_excess(now.cpu_ns, ta_record->head.cpu_before_ns));
}

void ta_tally_cpu(unsigned domain, enum ta_phase phase, bool is_explicit, uint64_t cpu_ns) {
  uint64_t *const counts = ta_record->domains[domain].counts;
  counts[phase] += cpu_ns;
  counts[TA_EXPLICIT_NS] += is_explicit ? cpu_ns : 0;
  thread_gc_ns += cpu_ns;
  __atomic_fetch_add(&ta_record->head.gc_ns, cpu_ns, __ATOMIC_RELAXED);
}

/* When the array is full, each pair of slots is merged into one that keeps the longer event. So the
 * timeline always covers the whole run, and keeps its longest pauses. */
static void keep_event(struct ta_record *record, struct ta_event event) {
  struct ta_event *const events = record->events;
  if (record->events_seen >> record->events_shift == TA_EVENTS) {
    for (size_t i = 0; i < TA_EVENTS / 2; i++)
      events[i] = events[2 * i + (events[2 * i + 1].ns > events[2 * i].ns)];
    record->events_shift++;
  }
  const uint64_t slot = record->events_seen >> record->events_shift;
  const bool is_first = slot << record->events_shift == record->events_seen;
  if (is_first || events[slot % TA_EVENTS].ns < event.ns)
    events[slot % TA_EVENTS] = event;
  record->events_seen++;
}

void ta_tally_event(unsigned domain, enum ta_phase phase, bool is_explicit, uint64_t at,
                    uint64_t ns) {
  const struct ta_event event = {at, ns & 0xffffffffffff, domain & 0xfff, phase & 7, is_explicit};
  ta_recorder_lock();
  keep_event(ta_record, event);
  ta_recorder_unlock();
}

void ta_tally_pause(unsigned domain, uint64_t ns, bool continues) {
  struct ta_domain *const own = &ta_record->domains[domain];
  if (!continues || own->counts[TA_PAUSES] == 0) {
    if (own->counts[TA_PAUSES] != 0)
      __atomic_fetch_add(&ta_record->pauses[ta_pause_bucket(own->open_pause_ns)], 1,
                         __ATOMIC_RELAXED);
    own->counts[TA_PAUSES]++;
    own->open_pause_ns = 0;
  }
  own->open_pause_ns += ns;
  ta_raise_to(&own->max_pause_ns, own->open_pause_ns);
}

void ta_tally_minor(unsigned domain, uint64_t stack_bytes) {
  struct ta_domain *const own = &ta_record->domains[domain];
  own->counts[TA_MINORS_JOINED]++;
  own->counts[TA_STACK_BYTES] += stack_bytes;
  ta_raise_to(&own->max_stack_bytes, stack_bytes);
}

void ta_tally_finalisers_begin(void) {
  finalisers.began = ta_now();
  finalisers.gc_ns = thread_gc_ns;
}

void ta_tally_finalisers_end(unsigned domain) {
  const struct ta_instant began = finalisers.began, now = ta_now();
  /* There is no start to count from if the finalisers began before a fork, or if a nested run of
   * them, which Gc.finalise_release allows, has used it. */
  if (began.at < ta_record->head.start_at || began.at == 0)
    return;
  finalisers.began.at = 0;
  ta_tally_cpu(domain, TA_FINALISE, false,
               ta_excess(ta_cpu_between(began, now), thread_gc_ns - finalisers.gc_ns));
  ta_tally_event(domain, TA_FINALISE, false, began.at, now.at - began.at);
}
