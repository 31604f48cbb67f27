#include "integration/ocaml4/checker/major/full_check.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/invariants/invariants.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/naked.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/barrier.h"
#include "integration/common/checker/violation.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/family.h"
#include "integration/ocaml4/backend.h"
#include "integration/ocaml4/checker/major/blocks.h"
#include "integration/ocaml4/checker/major/quarantine.h"

static bool at_sweep_start;
static const ta_word *newly_suspect;

static bool is_foreign(ta_word word) {
  return Is_block(word) && word >= Page_size && caml_page_table_lookup((void *)word) == 0 &&
         caml_find_code_fragment_by_pc((char *)word) == NULL;
}

/* Checks a field that points to C memory. A block that marking reached may have become garbage
 * since, and the program may rightly have freed that memory. So a pointer to freed memory is
 * reported only if its block is still live in a second cycle. */
static void check_naked_pointer(const ta_word *block, const ta_word *field) {
  union ta_record *record = ta_history_find(block);
  const bool dangles = ta_memcheck_is_freed((const void *)*field);
  const bool again = dangles && record->suspect && block != newly_suspect;
  if (dangles && !record->suspect) {
    record->suspect = true;
    newly_suspect = block;
  }
  if (again || ta_checker.options.naked_pointers != 0)
    ta_report_naked(block, field, 0,
                    dangles ? ", which has been freed: the heap may grow into that place" : "");
}

static void check_outside(const ta_word *block, const ta_word *field) {
  if (ta_history_state(block) != TA_LIVE)
    return;
  if (ta_area_holds((const void *)*field))
    ta_barrier_check_field(block, field, 0);
  else if (ta_is_naked(*field))
    ta_report_naked(block, field, 0, "");
  else if (!TA_FORBIDS_NAKED_POINTERS && at_sweep_start &&
           (ta_memcheck_mode != TA_MEMCHECK_OFF || ta_checker.options.naked_pointers != 0) &&
           is_foreign(*field))
    check_naked_pointer(block, field);
}

static void check_invariants(void) {
  static struct ta_chunk_view *chunks;
  static size_t capacity;
  size_t count = 0;
  for (const char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk)) {
    chunks = ta_make_room(chunks, count, &capacity, sizeof *chunks);
    chunks[count++] = (struct ta_chunk_view){(const ta_word *)chunk, ta_chunk_words(chunk)};
  }
  const struct ta_heap_view view = {
      .chunks = chunks,
      .chunk_count = count,
      .phase = at_sweep_start ? TA_SWEEPING : (enum ta_cycle_phase)caml_gc_phase,
      .cursor = (const ta_word *)(at_sweep_start ? caml_heap_start : caml_gc_sweep_hp),
      .free_words = caml_fl_cur_wsz,
      .white_remnants = treealloc_tree() == NULL && !at_sweep_start,
      .tree = treealloc_tree(),
      .quarantine_words = ta_quarantine_words(),
      .role = ta_role_of,
      .outside = check_outside,
      .run = ta_memcheck_mode == TA_MEMCHECK_OFF ? NULL : ta_memcheck_bypass};
  struct ta_violation violation;
  const enum ta_verdict verdict = ta_check_heap(&view, &violation);
  if (verdict == TA_NO_MEMORY)
    ta_out_of_memory();
  /* A damaged guard explains a violation better than the broken invariant does, so it is reported
   * first. At the start of a sweep without Valgrind the guards are skipped, because the sweep
   * checks each as it passes. Under Valgrind it is far cheaper to check them all here. */
  if (verdict == TA_VIOLATED || !at_sweep_start || ta_memcheck_mode != TA_MEMCHECK_OFF)
    ta_major_check_guards();
  if (verdict == TA_VIOLATED)
    ta_report_violation(&violation, 0);
}

void ta_full_check(bool marking_is_done) {
  if (!ta_major_chunks_are_sound()) {
    ta_found((struct ta_finding){.invariant = TA_TILING},
             "the list of chunks does not add up to the heap's %ld words in %ld chunks",
             Caml_state->stat_heap_wsz, Caml_state->stat_heap_chunks);
    return;
  }
  at_sweep_start = marking_is_done;
  newly_suspect = NULL;
  check_invariants();
}
