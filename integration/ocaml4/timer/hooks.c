#include "integration/ocaml4/timer/hooks.h"

#include "integration/common/timer/minors.h"
#include "integration/common/timer/weak.h"
#include "integration/ocaml4/timer/calls.h"
#include "integration/ocaml4/timer/chunks.h"
#include "integration/ocaml4/timer/decoy.h"
#include "integration/ocaml4/timer/figures.h"
#include "integration/ocaml4/timer/internals.h"
#include "integration/ocaml4/timer/intervals.h"
#include "integration/ocaml4/timer/probe.h"
#include "integration/ocaml4/timer/watch.h"
#include "timer/chain.h"
#include "timer/course.h"
#include "timer/culprits.h"
#include "timer/recorder.h"
#include "timer/survival.h"
#include "timer/tally.h"

static struct ta_chain minor_begin, minor_end, slice_begin, slice_end, sweep_begin;
static struct ta_chain finalise_begin, finalise_end;
static void (*previous_roots_hook)(scanning_action);

static struct {
  bool in_minor, in_slice, in_probe;
  bool only_decoy;           /* this minor collection happens only because of the decoy */
  bool allocation_waits;     /* a young allocation caused this pause, and is retried after it */
  bool hooks_lost;           /* a hook of ours was skipped, so times are unknown from now on */
  unsigned doubtful_minors;  /* minor collections in a row with the slice hooks in doubt */
  enum ta_phase interrupted; /* the phase to go back to after this minor collection */
  intnat cycles, surveyed_cycles, forced_cycles, compactions;
  uint64_t minor_words; /* the count when the program last resumed */
} state;

static bool holds_slices(void) {
  return ta_chain_holds(&slice_begin) && ta_chain_holds(&slice_end);
}

static bool holds_collections(void) {
  return !state.hooks_lost && holds_slices() && ta_chain_holds(&minor_begin) &&
         ta_chain_holds(&minor_end);
}

/* A probe is a slice that does nothing. If the program has slice hooks of its own, they would see
 * slices that do not happen without the timer, so there are then no probes. */
static bool may_probe(void) {
  return caml_major_slice_begin_hook == slice_begin.ours &&
         caml_major_slice_end_hook == slice_end.ours;
}

static void publish(void) {
  const bool finalisers = ta_chain_holds(&finalise_begin) && ta_chain_holds(&finalise_end);
  ta_record->gaps =
      (holds_collections() ? 0 : TA_GAP_HOOKS) | (finalisers ? 0 : TA_GAP_FINALISE_HOOKS);
  ta_figures_publish();
}

/* An explicit collection is under way. One that C code has started counts as Gc.major. */
static void blame_explicit_call(void) {
  if (ta_cause_forces_cycles(ta_culprits_cause(0)))
    return;
  const enum ta_cause cause = ta_calls_current();
  ta_culprits_blame(0, ta_cause_forces_cycles(cause) ? cause : TA_BY_GC_MAJOR);
}

/* Looks for the cause of a minor collection or a slice that no young allocation has started. The
 * stack may hold stale addresses, so only a call that starts this kind of work is believed. */
static void blame_early_start(bool is_minor) {
  if (state.allocation_waits || ta_culprits_cause(0) != TA_BY_PROMOTION)
    return;
  const enum ta_cause cause = ta_calls_current();
  if (is_minor ? cause == TA_BY_GC_MINOR || cause == TA_BY_ARRAY_MAKE
               : cause == TA_BY_GC_MAJOR_SLICE)
    ta_culprits_blame(0, cause);
  else if (!is_minor && caml_extra_heap_resources >= 1)
    ta_culprits_blame(0, TA_BY_CUSTOM_BLOCKS);
}

/* Starts an interval of the collector in `phase`. Some hooks reveal that an explicit collection has
 * been running since the last hook: they pass the phase that it was in as `unseen`, and the
 * interval that ends here is counted as that. The other hooks pass TA_PROGRAM. */
static void enter(enum ta_phase phase, enum ta_phase unseen) {
  ta_recorder_wake();
  ta_watch_stop();
  const bool is_explicit = unseen != TA_PROGRAM && !state.in_slice;
  if (Caml_state->stat_major_collections != state.cycles)
    unseen = TA_SWEEP;
  state.cycles = Caml_state->stat_major_collections;
  const bool interval_was_explicit = ta_interval_phase() == TA_PROGRAM && unseen != TA_PROGRAM;
  if (interval_was_explicit)
    ta_interval_was_explicit(unseen);
  if (interval_was_explicit || is_explicit)
    blame_explicit_call();
  state.allocation_waits &= unseen == TA_PROGRAM || (state.in_slice && !interval_was_explicit);
  ta_interval_switch(phase, is_explicit);
}

/* Finds out whether this collection began because a young allocation reached `trigger`, and lets
 * the two samplers use it if they have had no sample of their own. */
static void notice_cause(const value *trigger) {
  if (ta_minor_words() != state.minor_words)
    state.allocation_waits = ta_young_has_reached(trigger);
  if (state.allocation_waits)
    ta_probe_fall_back();
  ta_watch_fall_back();
}

/* Call at the end of a minor collection or a slice. The program is taken to resume now, though a
 * later hook may show that an explicit collection went on instead. */
static void leave(bool after_minor) {
  state.cycles = Caml_state->stat_major_collections;
  state.minor_words = ta_minor_words();
  publish();
  ta_culprits_blame(0, TA_BY_PROMOTION);
  if (!after_minor)
    ta_course_advance();
  if ((ta_record->gaps & TA_GAP_HOOKS) != 0)
    return;
  ta_watch_program();
  if (!state.allocation_waits)
    ta_decoy_plant(after_minor);
  if (may_probe())
    ta_probe_arm();
}

static void on_minor_begin(void) {
  ta_chain_called(&minor_begin);
  state.only_decoy = ta_decoy_lift();
  state.interrupted = state.in_slice ? ta_interval_phase() : TA_PROGRAM;
  ta_probe_before_minor();
  enter(TA_MINOR, TA_PROGRAM);
  state.hooks_lost |= state.in_minor; /* the last collection's end hook was not called */
  state.in_minor = true;
  if (!state.in_slice)
    notice_cause(Caml_state->young_alloc_start);
  ta_figures_notice_heap(false);
  if (!state.only_decoy) {
    if (!state.in_slice)
      blame_early_start(true);
    ta_minors_begin(Caml_state->bottom_of_stack != NULL || !ta_is_native()
                        ? Bsize_wsize(caml_stack_usage())
                        : 0);
  }
  ta_chain_forward(&minor_begin);
  ta_watch_promotion();
}

static void on_minor_end(void) {
  ta_chain_called(&minor_end);
  if (!state.in_minor) {
    ta_chain_forward(&minor_end);
    return;
  }
  state.in_minor = false;
  Caml_state->stat_minor_collections -= state.only_decoy;
  ta_watch_stop();
  ta_survival_after_minor(0);
  ta_chain_forward(&minor_end);
  ta_watch_promotion_done(ta_interval_switch(state.interrupted, false));
  ta_figures_notice_heap(true);
  state.doubtful_minors = holds_slices() ? 0 : state.doubtful_minors + 1;
  state.hooks_lost |= state.doubtful_minors > 2;
  if (!state.in_slice)
    leave(true);
}

static void on_slice_begin(void) {
  ta_chain_called(&slice_begin);
  ta_recorder_wake();
  state.in_probe = may_probe() && holds_collections() && ta_probe_start();
  if (state.in_probe)
    return;
  ta_decoy_lift();
  notice_cause(Caml_state->young_alloc_mid);
  state.in_slice = true;
  ta_probe_before_slice();
  enter(caml_gc_phase == Phase_sweep ? TA_SWEEP : TA_MARK, TA_PROGRAM);
  state.compactions = Caml_state->stat_compactions;
  ta_figures_notice_heap(false);
  ta_figures_slice_starts();
  blame_early_start(false);
  ta_weak_slice_begins();
  ta_chain_forward(&slice_begin);
}

static void on_slice_end(void) {
  ta_chain_called(&slice_end);
  if (state.in_probe) {
    state.in_probe = false;
    ta_probe_finish();
    ta_probe_arm();
    return;
  }
  ta_chain_forward(&slice_end);
  if (!state.in_slice)
    return;
  state.in_slice = false;
  ta_weak_slice_ends();
  ta_interval_switch(TA_PROGRAM, false);
  ta_record->domains[0].counts[TA_AUTOMATIC_COMPACTIONS] +=
      (uint64_t)(Caml_state->stat_compactions - state.compactions);
  ta_figures_notice_heap(false);
  /* The count of forced cycles goes up as Gc.full_major or Gc.compact returns. End the pause there,
   * so that several calls in a row do not count as one. */
  if (state.forced_cycles != Caml_state->stat_forced_major_collections &&
      caml_gc_phase != Phase_idle) {
    state.forced_cycles = Caml_state->stat_forced_major_collections;
    ta_interval_end_pause();
  }
  if (state.surveyed_cycles != Caml_state->stat_major_collections || ta_record->survey.at == 0) {
    state.surveyed_cycles = Caml_state->stat_major_collections;
    ta_chunks_survey_if_due(ta_interval_start_at());
    ta_interval_skip();
  }
  leave(false);
}

static void on_sweep_begin(void) {
  ta_decoy_lift();
  enter(TA_SWEEP, TA_MARK);
  ta_chain_forward(&sweep_begin);
}

/* The runtime calls this after it has scanned its own roots, chiefly the stack: in a minor
 * collection, at the start of a major cycle, and in a compaction. `action` tells the last two
 * apart. */
static void on_roots(scanning_action action) {
  if (Caml_state->in_minor_collection && state.in_minor) {
    ta_record->domains[0].counts[TA_STACK_SCAN_NS] += ta_interval_cpu_so_far_ns();
  } else if (Caml_state->in_minor_collection) {
    state.hooks_lost = true;
    ta_recorder_wake();
    ta_watch_stop();
    publish();
  } else if (action == caml_darken && caml_gc_phase == Phase_idle) {
    if (!state.in_slice || ta_interval_phase() != TA_MARK) {
      ta_decoy_lift();
      enter(TA_MARK, TA_MARK);
    }
    ta_figures_notice_heap(false);
    ta_figures_cycle_starts();
  } else if (action == caml_invert_root) {
    ta_decoy_lift();
    enter(TA_COMPACT, TA_SWEEP);
  }
  if (previous_roots_hook != NULL)
    previous_roots_hook(action);
}

static void on_finalise_begin(void) {
  ta_chain_called(&finalise_begin);
  ta_recorder_wake();
  ta_interval_end_pause();
  ta_tally_finalisers_begin();
  ta_chain_forward(&finalise_begin);
}

static void on_finalise_end(void) {
  ta_chain_called(&finalise_end);
  ta_chain_forward(&finalise_end);
  ta_tally_finalisers_end(0);
}

bool ta_hooks_finish(void) {
  /* If a cycle has ended since our last hook, caml_shutdown has run it to finalise the heap. */
  const bool is_at_rest = holds_collections() && ta_interval_phase() == TA_PROGRAM &&
                          Caml_state->stat_major_collections == state.cycles;
  ta_interval_switch(TA_PROGRAM, false);
  publish();
  ta_course_advance();
  return is_at_rest;
}

void ta_hooks_install(void) {
  ta_chain_install(&minor_begin, &caml_minor_gc_begin_hook, on_minor_begin);
  ta_chain_install(&minor_end, &caml_minor_gc_end_hook, on_minor_end);
  ta_chain_install(&slice_begin, &caml_major_slice_begin_hook, on_slice_begin);
  ta_chain_install(&slice_end, &caml_major_slice_end_hook, on_slice_end);
  ta_chain_install(&sweep_begin, &caml_major_gc_hook, on_sweep_begin);
  ta_chain_install(&finalise_begin, &caml_finalise_begin_hook, on_finalise_begin);
  ta_chain_install(&finalise_end, &caml_finalise_end_hook, on_finalise_end);
  previous_roots_hook = caml_scan_roots_hook;
  caml_scan_roots_hook = on_roots;
}
