#include "integration/ocaml5/timer/intervals.h"

#include "integration/ocaml5/timer/calls.h"
#include "integration/ocaml5/timer/internals.h"
#include "integration/ocaml5/timer/ring.h"
#include "integration/ocaml5/timer/window.h"
#include "timer/recorder.h"
#include "timer/system.h"
#include "timer/tally.h"

#include <string.h>

enum { DEEPEST = 16 };

_Static_assert(EV_EXPLICIT_GC_FULL_MAJOR == EV_EXPLICIT_GC_MAJOR + 1 &&
                   EV_EXPLICIT_GC_COMPACT == EV_EXPLICIT_GC_MAJOR + 2,
               "the calls that finish a cycle come last among the first explicit ones");

/* A hook that takes this long has lost the CPU. */
enum { LEAST_WAIT_NS = 100000 };

/* Our phase for each kind of interval that the runtime logs, plus one, so that 0 means "ignore it".
 * The ignored ones lie inside those that are listed, except EV_EXPLICIT_*. Those are left out
 * because they include finalisers, and because their end is not logged if one raises. */
#define AS(phase) ((phase) + 1)
#define AS_MINOR(interval) [interval] = AS(TA_MINOR),
#define AS_OTHER(interval) [interval] = AS(TA_OTHER),
static const uint8_t phase_of[] = {[EV_MINOR] = AS(TA_MINOR),
                                   [EV_MINOR_GLOBAL_ROOTS] = AS(TA_WINDOW_STACK),
                                   [EV_MINOR_LOCAL_ROOTS] = AS(TA_WINDOW_STACK),
                                   [EV_MINOR_LOCAL_ROOTS_PROMOTE] = AS(TA_MINOR),
                                   [EV_MAJOR_MARK] = AS(TA_MARK),
                                   [EV_MAJOR_MARK_ROOTS] = AS(TA_MARK),
                                   [EV_MAJOR_EPHE_MARK] = AS(TA_WINDOW_WEAK_MARK),
                                   [EV_MAJOR_FINISH_MARKING] = AS(TA_MARK),
                                   [EV_FINALISE_UPDATE_FIRST] = AS(TA_MARK),
                                   [EV_FINALISE_UPDATE_LAST] = AS(TA_MARK),
                                   [EV_MAJOR_SWEEP] = AS(TA_SWEEP),
                                   [EV_MAJOR_EPHE_SWEEP] = AS(TA_WINDOW_WEAK_SWEEP),
                                   [EV_MAJOR_FINISH_SWEEPING] = AS(TA_SWEEP),
                                   [EV_COMPACT] = AS(TA_COMPACT),
                                   [EV_MAJOR] = AS(TA_OTHER),
                                   [EV_MAJOR_SLICE] = AS(TA_OTHER),
                                   [EV_MAJOR_GC_CYCLE_DOMAINS] = AS(TA_OTHER),
                                   [EV_MAJOR_FINISH_CYCLE] = AS(TA_OTHER),
                                   [EV_MINOR_LEAVE_BARRIER] = AS(TA_OTHER),
                                   [EV_STW_LEADER] = AS(TA_OTHER),
                                   [EV_STW_HANDLER] = AS(TA_OTHER),
                                   TA_EACH_LATE_MINOR_PHASE(AS_MINOR)
                                       TA_EACH_WAITING_PHASE(AS_OTHER)};

static struct domain {
  _Alignas(64) atomic_bool is_read; /* a lock: at exit, another thread reads too */
  uint64_t cursor, read_at;         /* how far the ring has been read, and when */
  uint8_t open[DEEPEST]; /* the intervals that have begun and not ended, outermost first */
  unsigned depth;
  /* Work is explicit inside EV_MAJOR_FINISH_CYCLE, which every domain logs. The domain that called
   * Gc.major or the like also counts what leads up to that, such as the marking of the roots
   * in 5.5. An exception skips the end of the call, so the next automatic slice ends it too. */
  bool is_explicit, in_explicit_call;
  /* Whether a minor collection found the minor heap in use: in the outermost open interval, and in
   * the pause before it. */
  bool found_young, pause_found_young;
  uint64_t since_at;               /* time up to here has been counted */
  uint64_t pause_at, pause_end_at; /* the outermost interval's start, and the previous one's end */
  /* The timeline's event in progress. Time in TA_OTHER is joined to the phase next to it. */
  struct ta_event event;
  struct ta_calls calls;
  uint8_t unlogged; /* the interval that stands for a slice which the runtime does not log, or 0 */
  uint64_t word_pace; /* the latest EV_C_MAJOR_ALLOCATED_WORK */
  /* The tree's searches for room since the last hook, by whether they were in a minor collection;
   * and the start of the latest. */
  uint64_t search_ns[2], search_at;
} domains[TA_DOMAINS];

static void end_event(struct domain *domain, uint64_t at) {
  ta_tally_event((unsigned)(domain - domains), domain->event.phase, domain->event.is_explicit,
                 domain->event.at, at - domain->event.at);
  domain->event = (struct ta_event){at, .phase = TA_OTHER};
}

/* Counts the time up to `at` for the innermost open interval. */
static void advance(struct domain *domain, struct ta_window *window, uint64_t at) {
  if (domain->depth > 0)
    window->ns[phase_of[domain->open[domain->depth - 1]] - 1][domain->is_explicit] +=
        ta_excess(at, domain->since_at);
  ta_raise_to(&domain->since_at, at);
}

static void begin(struct domain *domain, uint8_t interval, uint64_t at) {
  const enum ta_phase phase = ta_window_phase(phase_of[interval] - 1U);
  if (domain->depth == 0) {
    domain->pause_at = at;
    domain->event = (struct ta_event){at, .phase = TA_OTHER};
  }
  if (domain->depth < DEEPEST)
    domain->open[domain->depth++] = interval;
  domain->in_explicit_call &= interval != EV_MAJOR;
  if (domain->depth == 1)
    domain->is_explicit = domain->in_explicit_call;
  domain->is_explicit |= interval == EV_MAJOR_FINISH_CYCLE;
  if (phase == TA_OTHER || phase == domain->event.phase)
    return;
  if (domain->event.phase != TA_OTHER)
    end_event(domain, at);
  domain->event.phase = phase & 7;
  domain->event.is_explicit = domain->is_explicit;
}

static void end(struct domain *domain, uint8_t interval, uint64_t at) {
  const uint8_t *const match = memrchr(domain->open, interval, domain->depth);
  if (match == NULL)
    return; /* it began before the ring did */
  domain->depth = (unsigned)(match - domain->open);
  domain->is_explicit &= interval != EV_MAJOR_FINISH_CYCLE || domain->in_explicit_call;
  if (domain->depth > 0)
    return;
  end_event(domain, at);
  /* Two pieces of work that are close together are one pause. But if both found the minor heap in
   * use, the program has allocated between them, however short the gap. */
  const bool continues = domain->pause_at - domain->pause_end_at < TA_SAME_PAUSE_NS &&
                         !(domain->found_young && domain->pause_found_young);
  ta_tally_pause((unsigned)(domain - domains), at - domain->pause_at, continues);
  domain->pause_found_young = domain->found_young || (continues && domain->pause_found_young);
  domain->found_young = false;
  domain->pause_end_at = at;
}

/* Reads one of the runtime's counters. A slice does the larger of two amounts of work: one for the
 * words allocated, and one for the resources that custom blocks have declared. The runtime logs
 * them in this order. */
static void count(struct domain *domain, uint64_t counter, uint64_t amount) {
  uint64_t *const counts = ta_record->domains[domain - domains].counts;
  if (counter == EV_C_MINOR_ALLOCATED) {
    domain->found_young |= amount != 0;
  } else if (counter == EV_C_MAJOR_ALLOCATED_WORK) {
    domain->word_pace = amount;
  } else if (counter == EV_C_MAJOR_EXTRA_WORK) {
    counts[TA_CUSTOM_PACE] += ta_excess(amount, domain->word_pace);
    counts[TA_PACE] += domain->word_pace + ta_excess(amount, domain->word_pace);
  }
}

/* An item of the ring is a header word, a timestamp, and then any data. */
static void read_item(struct domain *domain, struct ta_window *window, const uint64_t *item) {
  const uint64_t type = RUNTIME_EVENTS_ITEM_TYPE(*item), id = RUNTIME_EVENTS_ITEM_ID(*item);
  if (type == EV_BEGIN || type == EV_EXIT) {
    if (ta_calls_heeds(id))
      ta_calls_note_interval(&domain->calls, id, type == EV_BEGIN);
    if (id < sizeof phase_of && phase_of[id] != 0) {
      advance(domain, window, item[1]);
      (type == EV_BEGIN ? begin : end)(domain, (uint8_t)id, domain->since_at);
    } else if (id <= EV_EXPLICIT_GC_COMPACT) {
      domain->in_explicit_call = type == EV_BEGIN && id >= EV_EXPLICIT_GC_MAJOR;
      domain->pause_end_at = 0; /* each call of Gc.major and the like is a pause of its own */
    }
  } else if (type == EV_COUNTER) {
    count(domain, id, item[2]);
    ta_calls_note_counter(&domain->calls, id, domain->depth > 0);
  } else if (type == EV_LIFECYCLE && id == EV_RING_RESUME) {
    ta_recorder_note_gap(TA_GAP_EVENTS);
  }
}

static bool read_items(struct domain *domain, struct ta_window *window) {
  const unsigned index = (unsigned)(domain - domains);
  struct ta_ring_reading reading;
  if (!ta_ring_read(index, &domain->cursor, &reading))
    return false;
  if (reading.lost_words != 0) {
    ta_record->domains[index].counts[TA_LOST_EVENT_WORDS] += reading.lost_words;
    domain->depth = 0;
    ta_recorder_note_gap(TA_GAP_EVENTS);
  }
  for (uint64_t words = 0; domain->cursor < reading.end; domain->cursor += words) {
    const uint64_t place = domain->cursor & reading.mask, *const item = reading.words + place;
    words = RUNTIME_EVENTS_ITEM_LENGTH(*item);
    if (words == 0 || place + words - 1 > reading.mask)
      return false;
    if (RUNTIME_EVENTS_ITEM_IS_RUNTIME(*item))
      read_item(domain, window, item);
  }
  return true;
}

/* Reading the CPU clock is a system call, and a busy kernel often takes the CPU away as it returns.
 * That wait would fall into the next window, inside whichever phase is open. It is known exactly
 * here, so the next window starts after it. */
static void skip_wait_at_clock(struct domain *domain, struct ta_window *window) {
  const uint64_t at = ta_clock_ns(CLOCK_MONOTONIC), wait_ns = at - domain->read_at;
  if (wait_ns < LEAST_WAIT_NS)
    return;
  window->preempted_ns += domain->depth > 0 ? wait_ns : 0;
  domain->read_at = domain->since_at = at;
}

static void catch_up(unsigned index, bool is_own) {
  struct domain *const domain = &domains[index];
  if (atomic_exchange_explicit(&domain->is_read, true, memory_order_acquire))
    return;
  const struct ta_instant now = ta_now();
  struct ta_window window = {0};
  if (!read_items(domain, &window))
    ta_recorder_note_gap(TA_GAP_EVENTS);
  if (is_own) {
    advance(domain, &window, now.at);
    ta_window_add_search(&window, domain->search_ns[true], domain->search_ns[false]);
    domain->search_ns[true] = domain->search_ns[false] = 0;
    ta_window_drop_time_away(&window, domain->read_at, now);
    ta_tally_alive(index, now);
  }
  domain->read_at = now.at;
  if (is_own)
    skip_wait_at_clock(domain, &window);
  ta_window_tally(&window, index);
  if (is_own)
    ta_calls_blame(&domain->calls, index);
  atomic_store_explicit(&domain->is_read, false, memory_order_release);
}

void ta_intervals_catch_up(unsigned domain) {
  catch_up(domain, true);
}

/* Such a slice sweeps if there is anything to sweep, and otherwise marks. */
bool ta_intervals_slice_begins(unsigned domain) {
  struct domain *const own = &domains[domain];
  if (own->depth == 0 || own->open[own->depth - 1] == EV_MAJOR_SLICE)
    return false;
  own->unlogged = Caml_state->sweeping_done ? EV_MAJOR_MARK : EV_MAJOR_SWEEP;
  begin(own, own->unlogged, own->since_at);
  return true;
}

void ta_intervals_slice_ends(unsigned domain) {
  struct domain *const own = &domains[domain];
  if (own->unlogged != 0)
    end(own, own->unlogged, own->since_at);
  own->unlogged = 0;
}

bool ta_intervals_is_cycle_ending(unsigned domain) {
  return memchr(domains[domain].open, EV_MAJOR_GC_CYCLE_DOMAINS, domains[domain].depth) != NULL;
}

void ta_intervals_skip(unsigned domain) {
  const uint64_t skipped_ns = ta_excess(ta_clock_ns(CLOCK_MONOTONIC), domains[domain].since_at);
  domains[domain].since_at += skipped_ns;
  domains[domain].pause_at += skipped_ns;
}

/* Searches can be many and short, so this reads only the clock that needs no system call. */
void ta_intervals_note_search(unsigned domain, bool in_minor, bool begins) {
  const uint64_t at = ta_clock_ns(CLOCK_MONOTONIC);
  if (begins)
    domains[domain].search_at = at;
  else
    domains[domain].search_ns[in_minor] += at - domains[domain].search_at;
}

void ta_intervals_finish(void) {
  for (unsigned i = 0; i < TA_DOMAINS; i++)
    if (domains[i].read_at != 0)
      catch_up(i, Caml_state_opt != NULL && Caml_state->id == (int)i);
}

void ta_intervals_end_pause(unsigned domain) {
  domains[domain].pause_end_at = 0;
  domains[domain].in_explicit_call = false;
  ta_calls_interrupt(&domains[domain].calls);
}

void ta_intervals_forget(void) {
  memset(domains, 0, sizeof domains);
}
