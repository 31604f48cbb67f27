#include "integration/ocaml5/timer/window.h"

#include "timer/culprits.h"
#include "timer/recorder.h"
#include "timer/tally.h"

#include <stddef.h>

static uint64_t sum(const uint64_t *ns, size_t count) {
  uint64_t total = 0;
  for (size_t i = 0; i < count; i++)
    total += ns[i];
  return total;
}

/* Subtracts `loss_ns` from the `count` times, in proportion to their sizes. Returns the part of it
 * that they were too small to cover. */
static uint64_t take(uint64_t *ns, size_t count, uint64_t loss_ns) {
  const uint64_t total = loss_ns == 0 ? 0 : sum(ns, count);
  for (size_t i = 0; i < count && total != 0; i++)
    if (ns[i] != 0)
      ns[i] = (uint64_t)((double)ns[i] * (double)ta_excess(total, loss_ns) / (double)total);
  return ta_excess(loss_ns, total);
}

/* A minor collection allocates mostly as it copies, and seldom as it scans the stack. */
void ta_window_add_search(struct ta_window *window, uint64_t minor_ns, uint64_t program_ns) {
  const bool is_explicit = window->ns[TA_MINOR][true] > window->ns[TA_MINOR][false];
  const uint64_t lacking_ns =
      take(window->ns[TA_WINDOW_STACK], 2, take(window->ns[TA_MINOR], 2, minor_ns));
  window->ns[TA_SWEEP][is_explicit] += minor_ns - lacking_ns;
  window->ns[TA_SWEEP][false] += program_ns;
}

/* The clocks say how long the thread was away, but not when. So that time is taken first from
 * TA_OTHER, which holds the waits for other domains; then from the program's time, which holds its
 * system calls; and only then from the phases. The guess is seldom wrong by much, because hooks are
 * called at both ends of the collector's work, so a window is nearly all program or all collector.
 */
void ta_window_drop_time_away(struct ta_window *window, uint64_t start_at, struct ta_instant now) {
  enum { CELLS = sizeof window->ns / sizeof **window->ns };
  TA_PER_THREAD uint64_t last_cpu_ns;
  ta_raise_to(&start_at, ta_record->head.start_at);
  const uint64_t wall_ns = now.at - start_at;
  uint64_t away_ns = ta_excess(wall_ns, ta_excess(now.cpu_ns, last_cpu_ns));
  last_cpu_ns = now.cpu_ns;
  if (away_ns < TA_SAME_PAUSE_NS / 10)
    return; /* no more than the error of reading two clocks */
  uint64_t *const cells = (uint64_t *)window->ns;
  const uint64_t program_ns = ta_excess(wall_ns, sum(cells, CELLS));
  away_ns = take(window->ns[TA_OTHER], 2, away_ns);
  window->preempted_ns = ta_excess(away_ns, program_ns);
  take(cells, CELLS, window->preempted_ns);
}

void ta_window_tally(const struct ta_window *window, unsigned domain) {
  uint64_t *const counts = ta_record->domains[domain].counts, all_ns = 0;
#pragma GCC unroll 16
  for (unsigned part = 0; part < TA_WINDOW_PARTS; part++)
    for (unsigned is_explicit = 0; is_explicit < 2; is_explicit++)
      if (window->ns[part][is_explicit] != 0) {
        ta_tally_cpu(domain, ta_window_phase(part), is_explicit, window->ns[part][is_explicit]);
        all_ns += window->ns[part][is_explicit];
      }
  ta_culprits_charge(domain, all_ns);
  counts[TA_PREEMPTED_NS] += window->preempted_ns;
  counts[TA_STACK_SCAN_NS] += sum(window->ns[TA_WINDOW_STACK], 2);
  counts[TA_WEAK_NS] +=
      sum(window->ns[TA_WINDOW_WEAK_MARK], 2) + sum(window->ns[TA_WINDOW_WEAK_SWEEP], 2);
}
