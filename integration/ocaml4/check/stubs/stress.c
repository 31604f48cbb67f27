/* --stress: collections at the places where the stock runtime might have one. */
#include "checker/schedule.h"
#include "integration/ocaml4/check/code.h"
#include "integration/ocaml4/check/stubs/stubs.h"

#include <errno.h>

/* How many first visits to a place get a minor collection, and how many of those also get a whole
 * cycle and a compaction. The second shrinks with the heap and with the compactions so far. */
enum { MINOR_VISITS = 64, FULL_VISITS = 4, SMALL_HEAP_WORDS = 1 << 20, FEW_COMPACTIONS = 100 };

static double full_visits(void) {
  const double heap_share = (double)Caml_state->stat_heap_wsz / SMALL_HEAP_WORDS;
  const double count_share = (double)Caml_state->stat_compactions / FEW_COMPACTIONS;
  return FULL_VISITS / (heap_share > 1 ? heap_share : 1) / (count_share > 1 ? count_share : 1);
}

static bool is_suppressed(ta_stack site) {
  return ta_report_has_suppressions() &&
         (ta_is_suppressed(ta_stub_function()) || ta_is_suppressed(ta_code_c_culprit_at(site)));
}

/* The second cycle frees what died while the first was under way. */
static void collect_fully(void) {
  caml_empty_minor_heap();
  if (caml_gc_phase != Phase_idle)
    caml_finish_major_cycle();
  caml_finish_major_cycle();
  caml_compact_heap(-1);
}

void ta_stress(ta_stack site) {
  static struct ta_schedule schedule;
  if (ta_check.options.stress == 0 || ta_check.shut_down)
    return;
  schedule.seed = ta_check.options.seed;
  const uint64_t visit = ta_schedule_visit(&schedule, site);
  if (!ta_schedule_due(&schedule, site, visit, MINOR_VISITS) || is_suppressed(site))
    return;
  const int saved_errno = errno;
  ta_check.forcing = true;
  if (ta_schedule_due(&schedule, site, visit, full_visits()))
    collect_fully();
  else
    caml_minor_collection();
  ta_check.forcing = false;
  errno = saved_errno;
}
