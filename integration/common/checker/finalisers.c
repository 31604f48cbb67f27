#include "integration/common/checker/finalisers.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/stacks.h"
#include "integration/common/checker/access.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/global_roots.h"
#include "integration/common/checker/stubs/sightings.h"
#include "integration/common/family.h"

#include <stdatomic.h>

/* The first ALWAYS_WATCHED runs of each finaliser are watched, and then ever fewer. */
enum { REMEMBERED = 4096, ALWAYS_WATCHED = 64, COUNTERS = 256 };

/* A ring with no lock, which domains may race for, to no harm but a poorer report. */
static struct run {
  const ta_word *block;
  uintptr_t finaliser, owned;
  uint32_t collection;
} runs[REMEMBERED];
static atomic_size_t run_count;

static _Thread_local const ta_word *dying;

static size_t next_number(atomic_size_t *counter) {
  const size_t number = atomic_load_explicit(counter, memory_order_relaxed) + 1;
  atomic_store_explicit(counter, number, memory_order_relaxed);
  return number;
}

static bool is_watched(uintptr_t finaliser) {
  static atomic_size_t visits[COUNTERS];
  const size_t visit = next_number(&visits[ta_hash_step(0, finaliser) % COUNTERS]);
  return visit <= ALWAYS_WATCHED || (visit & (visit - 1)) == 0;
}

TA_COLD static void report_roots_left(struct caml__roots_block *roots) {
  ta_found_survivable(
      (struct ta_finding){.fault = TA_LOCAL_ROOTS_LEFT, .culprit = ta_collector.finaliser},
      "a finaliser has returned, but its local roots are still registered");
  Caml_state->local_roots = roots;
}

TA_COLD static void report_resurrection(const char *how, const char *name) {
  ta_found((struct ta_finding){.fault = TA_FINALISER_RESURRECTS,
                               .address = dying + 1,
                               .culprit = ta_collector.finaliser},
           "the finaliser %s %s", how, name);
}

void ta_run_finaliser(ta_word *block) {
  if (ta_tag(*block) != Custom_tag || Custom_ops_val(Val_hp(block))->finalize == NULL)
    return;
  struct caml__roots_block *const roots = Caml_state->local_roots;
  const uintptr_t finaliser = (uintptr_t)Custom_ops_val(Val_hp(block))->finalize;
  /* The runtime finalises live blocks too as it shuts down. Its own finalisers are trusted. */
  const bool watched =
      !ta_checker.shut_down && !ta_is_runtime_code(finaliser) && is_watched(finaliser);
  runs[next_number(&run_count) % REMEMBERED] =
      (struct run){block, finaliser, ta_words(*block) > 2 ? block[2] : 0, ta_history_latest()};
  ta_collector.finaliser = finaliser;
  if (watched)
    ta_sightings_start(finaliser, 0, &(ta_word){(ta_word)Val_hp(block)}, 1);
  dying = block;
  const unsigned depth = ta_memcheck_listen();
  ta_finalise(block);
  ta_access_poll();
  ta_memcheck_restore(depth);
  if (Caml_state->local_roots != roots)
    report_roots_left(roots);
  if (watched && ta_global_roots_after_finaliser(finaliser, (ta_word)Val_hp(block)))
    report_resurrection("left its block in", "a global root");
  ta_collector.finaliser = 0;
}

void ta_finaliser_check_store(ta_word content, const char *name) {
  if (ta_collector.finaliser != 0 && content == (ta_word)Val_hp(dying))
    report_resurrection("gave its block to", name);
}

uintptr_t ta_finaliser_of(const ta_word *block) {
  for (size_t age = 0; age < REMEMBERED; age++)
    if (runs[(run_count - age) % REMEMBERED].block == block)
      return runs[(run_count - age) % REMEMBERED].finaliser;
  return 0;
}

bool ta_finaliser_owned(uintptr_t start, size_t bytes, uint32_t *collection) {
  for (size_t age = 0; age < REMEMBERED; age++) {
    const struct run *run = &runs[(run_count - age) % REMEMBERED];
    *collection = run->collection;
    if (run->owned - start < bytes)
      return true;
  }
  return false;
}
