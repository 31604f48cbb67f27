#include "integration/common/checker/stubs/stress.h"

#include "checker/finding.h"
#include "checker/schedule.h"
#include "checker/stacks.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/host.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/sites.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/roots.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/checker/young/inline.h"
#include "integration/common/family.h"

#include <errno.h>
#include <stdatomic.h>

TA_SHARED value caml_gc_minor(value unit);
DECLARE_REAL(caml_gc_minor);

/* The first MINOR_VISITS visits to a site each get a minor collection, and the first FULL_VISITS
 * get a whole major cycle and a compaction. Those are slow, so their number shrinks in
 * proportion once the heap exceeds SMALL_HEAP_WORDS, and once there have been FEW_COMPACTIONS. */
enum { MINOR_VISITS = 64, FULL_VISITS = 4, SMALL_HEAP_WORDS = 1 << 20, FEW_COMPACTIONS = 100 };

static double full_visits(void) {
  const double heap_share = (double)ta_major_words() / SMALL_HEAP_WORDS;
  const double count_share = (double)ta_compactions() / FEW_COMPACTIONS;
  return FULL_VISITS / (heap_share > 1 ? heap_share : 1) / (count_share > 1 ? count_share : 1);
}

static bool is_suppressed(ta_stack site) {
  return ta_report_has_suppressions() &&
         (ta_is_suppressed(ta_stub_function()) || ta_is_suppressed(ta_culprit_in_c_at(site)));
}

static atomic_bool promoted_early;

void ta_stress(ta_stack site) {
  static struct ta_schedule schedule;
  if (ta_checker.options.stress == 0 || ta_checker.shut_down)
    return;
  const uint64_t seed = ta_checker.options.seed;
  const uint64_t visit = ta_schedule_visit(&schedule, site);
  if (!ta_schedule_due(seed, site, visit, MINOR_VISITS) || is_suppressed(site))
    return;
  const int saved_errno = errno;
  ta_checker.forcing++;
  if (ta_schedule_due(seed, site, visit, full_visits()))
    ta_host_collect_fully();
  else
    caml_minor_collection();
  ta_checker.forcing--;
  promoted_early = true;
  ta_roots_sight(Val_unit);
  errno = saved_errno;
}

void ta_may_collect(struct ta_entry entry, value *values, size_t count) {
  if (!ta_is_outside_caller(entry.caller) || !ta_calls_enter_runtime(entry))
    return;
  CAMLparam0();
  CAMLxparamN(values, (intnat)count);
  ta_stress(ta_site_here(entry));
  CAMLdrop;
}

/* A forced collection may have promoted a block that the program's own would have moved or freed,
 * and so have hidden a fault. So Gc.minor is then a place for a forced cycle too. */
value caml_gc_minor(value unit) {
  const value result = REAL(caml_gc_minor)(unit);
  if (promoted_early) {
    ta_stress(ta_site_here(TA_ENTRY()));
    promoted_early = false;
  }
  ta_inline_resume();
  return result;
}
