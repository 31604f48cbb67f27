/* The collector's entry points. It alone may read free headers and red zones, so Valgrind is muted
 * inside it; the checks that are due before and after each collection hang here too. */
#include "integration/ocaml4/check/code.h"
#include "integration/ocaml4/check/major/major.h"
#include "integration/ocaml4/check/stubs/stubs.h"
#include "integration/ocaml4/check/young/young.h"

TA_SHARED value caml_gc_stat(value unit);
DECLARE_REAL(caml_gc_stat);
DECLARE_REAL(caml_major_collection_slice);
DECLARE_REAL(caml_finish_major_cycle);
DECLARE_REAL(caml_compact_heap);
DECLARE_REAL(caml_finalise_heap);
TA_SHARED void treealloc_check_before_minor(void);
TA_SHARED void treealloc_check_after_promotion(void);
TA_SHARED void treealloc_check_after_minor(void);

void ta_collection_note(const char *kind, uint64_t number) {
  ta_history_add_collection(
      (struct ta_collection){kind, number, ta_check.collection_at, ta_check.forcing});
}

static void enter_collector(const char *name, uintptr_t caller) {
  ta_access_poll();
  ta_memcheck_mute();
  if (ta_check.collecting++ != 0)
    return;
  ta_calls_check_roots();
  ta_barrier_settle();
  ta_major_check_unfinished();
  ta_check.collection_at = ta_code_site(name, caller);
}

static void leave_collector(void) {
  static uint64_t collections;
  const uint64_t every = ta_check.options.check_every;
  if (--ta_check.collecting == 0 && !ta_check.shut_down && every != 0 && ++collections % every == 0)
    ta_full_check(false);
  ta_memcheck_unmute();
}

static void note_major_cycle(void) {
  ta_collection_note("major cycle", (uint64_t)Caml_state->stat_major_collections + 1);
}

void caml_major_collection_slice(intnat work) {
  enter_collector(__func__, TA_CALLER());
  note_major_cycle();
  REAL(caml_major_collection_slice)(work);
  leave_collector();
}

void caml_finish_major_cycle(void) {
  enter_collector(__func__, TA_CALLER());
  note_major_cycle();
  REAL(caml_finish_major_cycle)();
  leave_collector();
}

void caml_compact_heap(intnat policy) {
  enter_collector(__func__, TA_CALLER());
  REAL(caml_compact_heap)(policy);
  leave_collector();
}

void caml_finalise_heap(void) {
  enter_collector(__func__, TA_CALLER());
  ta_full_check(false);
  ta_check.shut_down = true;
  REAL(caml_finalise_heap)();
  leave_collector();
}

value caml_gc_stat(value unit) {
  ta_memcheck_mute();
  const value result = REAL(caml_gc_stat)(unit);
  ta_memcheck_unmute();
  return result;
}

static bool in_minor;
static unsigned mute_depth;

void treealloc_check_before_minor(void) {
  enter_collector(__func__, TA_CALLER());
  in_minor = true;
  ta_young_check_all();
  ta_barrier_before_minor();
  ta_collection_note("minor collection", (uint64_t)Caml_state->stat_minor_collections + 1);
  ta_area_note_use();
  caml_oldify_local_roots();
}

/* The finalisers of young custom blocks come next, and they are the program's code. */
void treealloc_check_after_promotion(void) {
  ta_young_after_promotion();
  caml_memprof_minor_update();
  ta_check.finalising_young = true;
  mute_depth = ta_memcheck_listen();
}

/* The runtime also comes here with a new minor heap, and on some slow paths of allocation. */
void treealloc_check_after_minor(void) {
  if (!in_minor) {
    ta_area_adopt();
    caml_memprof_renew_minor_sample();
    return;
  }
  in_minor = ta_check.finalising_young = false;
  ta_access_poll();
  ta_memcheck_restore(mute_depth);
  ta_area_advance();
  ta_barrier_after_minor();
  caml_memprof_renew_minor_sample();
  leave_collector();
}
