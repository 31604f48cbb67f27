/* The timer's entry point on OCaml 5, and its hooks. The hooks do not time the phases themselves:
 * the runtime's events do that. In each hook, the calling domain reads the events that it has
 * logged since the last one, and copies its counts to the record. */
#include "integration/common/timer/minors.h"
#include "integration/common/timer/start.h"
#include "integration/common/timer/weak.h"
#include "integration/ocaml5/timer/figures.h"
#include "integration/ocaml5/timer/internals.h"
#include "integration/ocaml5/timer/intervals.h"
#include "integration/ocaml5/timer/ring.h"
#include "integration/ocaml5/timer/samples.h"
#include "integration/ocaml5/timer/tree.h"
#include "timer/chain.h"
#include "timer/course.h"
#include "timer/recorder.h"
#include "timer/survival.h"
#include "timer/tally.h"

static struct ta_chain minor_begin, minor_end, slice_begin, slice_end, finalise_begin, finalise_end;
static scan_roots_hook previous_roots_hook;
static atomic_bool is_asleep; /* in a forked child that has no record yet */
static struct ta_recorded_runtime runtime = {.gaps = TA_GAP_FREE_LIST};

TA_PER_THREAD bool in_minor;

static unsigned own_domain(void) {
  return (unsigned)Caml_state->id;
}

/* Opens a forked child's record. The child may start domains before its first collection, and they
 * then all come here at once. The lock holds each until the record exists. */
static void wake(void) {
  if (!is_asleep)
    return;
  ta_recorder_lock();
  ta_recorder_wake();
  is_asleep = false;
  ta_recorder_unlock();
}

/* Tallies the calling domain's new events. Returns false if the record has no room for the domain.
 */
static bool catch_up(void) {
  wake();
  if (own_domain() >= TA_DOMAINS) {
    ta_recorder_note_gap(TA_GAP_DOMAINS);
    return false;
  }
  ta_intervals_catch_up(own_domain());
  return true;
}

static void on_minor_begin(void) {
  in_minor = true;
  if (catch_up()) {
    if (ta_ring_is_paused())
      ta_recorder_note_gap(TA_GAP_EVENTS);
    ta_figures_notice_cycle();
    ta_minors_begin(ta_figures_stack_bytes());
  }
  ta_chain_forward(&minor_begin);
}

static void on_minor_end(void) {
  ta_chain_called(&minor_end);
  ta_chain_forward(&minor_end);
  in_minor = false;
  if (!catch_up())
    return;
  ta_figures_publish();
  ta_survival_after_minor(own_domain());
  if (own_domain() == 0)
    ta_course_advance();
  if (ta_intervals_is_cycle_ending(own_domain())) {
    ta_figures_cycle_ends();
    if (ta_tree_survey_if_due())
      ta_intervals_skip(own_domain());
  }
  ta_samples_after_minor();
}

static void on_slice_begin(void) {
  if (catch_up()) {
    ta_figures_notice_cycle();
    ta_figures_publish();
    if (!ta_intervals_slice_begins(own_domain()))
      ta_samples_at_slice();
    ta_weak_slice_begins();
  }
  ta_chain_forward(&slice_begin);
}

static void on_slice_end(void) {
  ta_chain_forward(&slice_end);
  if (!catch_up())
    return;
  ta_intervals_slice_ends(own_domain());
  ta_weak_slice_ends();
}

/* The runtime calls this whenever it scans a domain's roots. No other hook is called during a
 * compaction or as marking starts. It also keeps the figures coming if the program has replaced the
 * timing hooks. */
static void on_roots(scanning_action action, scanning_action_flags flags, void *context,
                     caml_domain_state *domain) {
  if (domain == Caml_state_opt && (!in_minor || !ta_chain_holds(&minor_end)) && catch_up()) {
    ta_figures_publish();
    if (action == caml_darken)
      ta_figures_marking_starts();
  }
  if (previous_roots_hook != NULL)
    previous_roots_hook(action, flags, context, domain);
}

static void on_search(bool begins) {
  if (own_domain() < TA_DOMAINS)
    ta_intervals_note_search(own_domain(), in_minor, begins);
}

static void on_finalise_begin(void) {
  ta_chain_called(&finalise_begin);
  if (catch_up())
    ta_intervals_end_pause(own_domain());
  ta_tally_finalisers_begin();
  ta_chain_forward(&finalise_begin);
}

static void on_finalise_end(void) {
  ta_chain_called(&finalise_end);
  ta_chain_forward(&finalise_end);
  if (catch_up())
    ta_tally_finalisers_end(own_domain());
}

static void on_fork(void) {
  is_asleep = true;
  ta_timer_forget();
  ta_intervals_forget();
  ta_samples_forget();
  ta_figures_forget();
  ta_tree_forget();
  ta_ring_forget();
  /* The command deletes a ring's file only if a record tells it that there is one. */
  if (runtime.has_own_ring)
    ta_recorder_wake();
}

static void on_process_exit(void) {
  ta_intervals_finish();
  if (!ta_chain_holds(&finalise_begin) || !ta_chain_holds(&finalise_end))
    ta_recorder_note_gap(TA_GAP_FINALISE_HOOKS);
  if (Caml_state_opt == NULL || own_domain() >= TA_DOMAINS || caml_params->cleanup_on_exit)
    return;
  ta_tally_alive(own_domain(), ta_now());
  ta_figures_notice_cycle();
  ta_figures_publish();
  if (own_domain() == 0)
    ta_course_advance();
  ta_tree_survey_at_exit();
  /* If there were collections but none was seen, the program has replaced all our hooks, and the
   * events were never read. */
  const struct ta_domain *const main_domain = &ta_record->domains[0];
  if (main_domain->counts[TA_MINOR_COLLECTIONS] != 0 && main_domain->counts[TA_PAUSES] == 0)
    ta_recorder_note_gap(TA_GAP_EVENTS);
}

const char *treealloc_attach(const struct ta_attachment *attachment) {
  runtime.on_fork = on_fork;
  runtime.on_exit = on_process_exit;
  if (!ta_timer_start(attachment, &runtime))
    return NULL;
  ta_record->has_own_ring = runtime.has_own_ring = ta_ring_request(attachment);
  ta_tree_find(attachment->folder, on_search);
  ta_chain_install(&minor_begin, &caml_minor_gc_begin_hook, on_minor_begin);
  ta_chain_install(&minor_end, &caml_minor_gc_end_hook, on_minor_end);
  ta_chain_install(&slice_begin, &caml_major_slice_begin_hook, on_slice_begin);
  ta_chain_install(&slice_end, &caml_major_slice_end_hook, on_slice_end);
  ta_chain_install(&finalise_begin, &caml_finalise_begin_hook, on_finalise_begin);
  ta_chain_install(&finalise_end, &caml_finalise_end_hook, on_finalise_end);
  previous_roots_hook = atomic_exchange(&caml_scan_roots_hook, on_roots);
  return NULL;
}
