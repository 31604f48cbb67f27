#include "integration/ocaml4/timer/probe.h"

#include "integration/common/timer/minors.h"
#include "integration/ocaml4/timer/internals.h"
#include "timer/sites.h"

#include <string.h>

enum { NEAREST_WORDS = 2 * Max_young_whsize, FEWEST_SHARES = 32 };

/* With this bit of OCAMLRUNPARAM's v, every slice prints messages, and a probe would too. */
enum { SLICE_MESSAGES = 0x40 };

/* The runtime's state for pacing slices, which a slice changes even if it does no work. */
struct pace {
  double ring[Max_major_window], credit, clock;
  int ring_index, window;
};

static struct {
  value *point;        /* where we have put young_trigger; NULL if no probe is armed */
  bool in_second_half; /* of the minor heap: the runtime's half-way slice has run */
  uint64_t minor_heap_words;
  uint64_t samples;
  uint64_t sampled_words, due_words; /* the count of young words at the last sample and the next */
  /* The runtime's state, saved across a probe. */
  struct pace pace;
  uintnat allocated_words, dependent_words;
  double major_words, resources;
  int phase;
} probe;

/* Where young_trigger would be without the probe. */
static value *true_trigger(void) {
  return probe.in_second_half ? Caml_state->young_alloc_start : Caml_state->young_alloc_mid;
}

/* Gc.set may have replaced the minor heap, and the trigger with it. */
static const value *armed_point(void) {
  return probe.minor_heap_words == Caml_state->minor_heap_wsz ? probe.point : NULL;
}

/* The most words that one probe may stand for. Normally it stands for all since the last sample.
 * But there are no probes before the first collection, or while the collector is idle. In a short
 * run, the next sample would then outweigh all others, and its site would top the list by chance.
 */
static uint64_t most_probe_words(void) {
  uint64_t words = probe.samples < TA_EARLY_SAMPLES ? 2 * TA_EARLY_GAP_WORDS : 2 * TA_GAP_WORDS;
  ta_raise_to(&words, ta_minor_words() / FEWEST_SHARES);
  return words;
}

static void sample(uint64_t most_words) {
  const uint64_t words = ta_minor_words();
  const uint64_t gap_words = ++probe.samples < TA_EARLY_SAMPLES ? TA_EARLY_GAP_WORDS : TA_GAP_WORDS;
  ta_minors_sample(ta_least(ta_excess(words, probe.sampled_words), most_words));
  probe.sampled_words = words;
  probe.due_words = words + gap_words / 2 + ta_random_below(gap_words);
}

/* The two reasons for which the runtime asks for a slice by itself. */
static bool slice_is_due(void) {
  return caml_allocated_words > Caml_state->minor_heap_wsz || caml_extra_heap_resources >= 1;
}

void ta_probe_arm(void) {
  /* While the collector is idle, reaching any trigger also causes a minor collection, which a probe
   * must not do. */
  if (caml_gc_phase == Phase_idle || Caml_state->requested_major_slice ||
      Caml_state->requested_minor_gc || (caml_verb_gc & SLICE_MESSAGES) != 0)
    return;
  /* Keep the point more than a block away, or a slice that is requested for another reason just now
   * would be mistaken for the probe. */
  uint64_t ahead_words = ta_excess(probe.due_words, ta_minor_words());
  if (ahead_words < NEAREST_WORDS)
    ahead_words = NEAREST_WORDS + ta_random_below(NEAREST_WORDS);
  probe.in_second_half = Caml_state->young_trigger == Caml_state->young_alloc_start;
  if (Caml_state->young_trigger != true_trigger() ||
      Caml_state->young_ptr - true_trigger() <= (intnat)(ahead_words + NEAREST_WORDS) ||
      Caml_state->young_ptr - ahead_words == Caml_state->young_alloc_mid)
    return;
  /* Save the pace now and not in the slice's hook, because the linked tree allocator changes it
   * before that hook is called. */
  probe.pace.credit = caml_major_work_credit;
  probe.pace.clock = caml_gc_clock;
  probe.pace.ring_index = caml_major_ring_index;
  probe.pace.window = caml_major_window;
  memcpy(probe.pace.ring, caml_major_ring, (size_t)caml_major_window * sizeof(double));
  probe.minor_heap_words = Caml_state->minor_heap_wsz;
  Caml_state->young_trigger = probe.point = Caml_state->young_ptr - ahead_words;
  caml_update_young_limit();
}

/* Puts young_trigger back, unless the runtime has already moved it. Returns true if the runtime has
 * just been misled: our trigger told it that this minor heap's slice was still to come, when that
 * has already run. */
static bool disarm(void) {
  const value *const point = armed_point();
  probe.point = NULL;
  if (point == NULL)
    return false;
  if (Caml_state->young_trigger != point)
    return probe.in_second_half;
  Caml_state->young_trigger = true_trigger();
  caml_update_young_limit();
  return false;
}

void ta_probe_before_minor(void) {
  if (disarm() && caml_gc_phase != Phase_idle && !slice_is_due())
    Caml_state->requested_major_slice = 0;
}

void ta_probe_before_slice(void) {
  if (!disarm() || !slice_is_due())
    return;
  caml_empty_minor_heap();
  Caml_state->requested_major_slice = 0; /* promotion has asked for a slice, and this is it */
}

bool ta_probe_start(void) {
  if (armed_point() == NULL || Caml_state->young_trigger != Caml_state->young_alloc_start ||
      !ta_young_has_reached(probe.point) || ta_young_is_empty() || slice_is_due() ||
      caml_major_window != probe.pace.window)
    return false;
  sample(most_probe_words());
  probe.allocated_words = caml_allocated_words;
  probe.dependent_words = caml_dependent_allocated;
  probe.major_words = Caml_state->stat_major_words;
  probe.resources = caml_extra_heap_resources;
  probe.phase = caml_gc_phase;
  /* In Phase_idle a slice does nothing unless the minor heap is empty, and here it is not. The
   * runtime caps a slice at 0.3 of a cycle and keeps the excess in a static variable, which we
   * cannot restore. Asking for exactly 0.3 neither adds to that backlog nor takes from it. */
  caml_gc_phase = Phase_idle;
  caml_allocated_words = caml_dependent_allocated = 0;
  caml_extra_heap_resources = 0.3;
  return true;
}

void ta_probe_finish(void) {
  caml_gc_phase = probe.phase;
  caml_allocated_words = probe.allocated_words;
  caml_dependent_allocated = probe.dependent_words;
  Caml_state->stat_major_words = probe.major_words;
  caml_extra_heap_resources = probe.resources;
  caml_major_work_credit = probe.pace.credit;
  caml_gc_clock = probe.pace.clock;
  caml_major_ring_index = probe.pace.ring_index;
  memcpy(caml_major_ring, probe.pace.ring, (size_t)caml_major_window * sizeof(double));
  Caml_state->young_trigger = probe.point;
  disarm();
}

void ta_probe_fall_back(void) {
  const uint64_t patience_words = 4 * (Caml_state->minor_heap_wsz + TA_GAP_WORDS);
  if (ta_excess(ta_minor_words(), probe.sampled_words) > patience_words)
    sample(UINT64_MAX);
}

void ta_probe_forget(void) {
  probe.samples = 0;
  probe.sampled_words = probe.due_words = ta_minor_words();
}
