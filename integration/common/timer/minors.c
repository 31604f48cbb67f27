#include "integration/common/timer/minors.h"

#include "integration/common/timer/host.h"
#include "timer/culprits.h"
#include "timer/mallocs.h"
#include "timer/recorder.h"
#include "timer/sites.h"
#include "timer/survival.h"
#include "timer/tally.h"

enum { DEEP_STACK_BYTES = 1 << 18 };

void ta_minors_sample(uint64_t words) {
  ta_survival_follow(ta_host_domain(), ta_sites_sample(words, 0), Caml_state->young_ptr, words);
}

/* Which of the minor heap's other limits has been reached, if any. */
static enum ta_cause limit_reached(void) {
  const struct caml_ref_table *const remembered = ta_remembered_table();
  if (Caml_state->extra_heap_resources_minor > 1)
    return TA_BY_CUSTOM_BLOCKS;
  return remembered->ptr > remembered->threshold ? TA_BY_REMEMBERED_SET : TA_BY_PROMOTION;
}

/* Looks at the 1st, 2nd, 4th, 8th... deep stack, since each look costs as much as its scan. */
static void notice_deep_stack(void) {
  static uint64_t seen;
  const uint64_t count = __atomic_add_fetch(&seen, 1, __ATOMIC_RELAXED);
  if ((count & (count - 1)) == 0)
    ta_culprits_note_recursion();
}

void ta_minors_begin(uint64_t stack_bytes) {
  const unsigned domain = ta_host_domain();
  if (ta_culprits_cause(domain) == TA_BY_PROMOTION)
    ta_culprits_blame(domain, limit_reached());
  ta_culprits_count_minor(domain);
  ta_tally_minor(domain, stack_bytes);
  ta_mallocs_notice_libraries();
  if (stack_bytes >= DEEP_STACK_BYTES)
    notice_deep_stack();
  ta_survival_before_minor(domain, Caml_state->young_ptr, ta_host_young_end(),
                           Caml_state->minor_heap_wsz);
}
