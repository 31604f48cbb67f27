/* The full check: the heap's invariants, and the checker's own guards. It runs at the start of
 * each sweep, after each compaction, at exit, and as often as check_every asks. */
#include "checker/invariants/invariants.h"
#include "integration/check/stubs/stubs.h"
#include "integration/check/young/young.h"
#include "integration/ocaml4/check/major/major.h"

#include <inttypes.h>
#include <stdio.h>

static bool at_sweep_start;
static const ta_word *newly_suspect;

static bool is_naked(ta_word word) {
  return Is_block(word) && word >= Page_size && caml_page_table_lookup((void *)word) == 0 &&
         caml_find_code_fragment_by_pc((char *)word) == NULL;
}

/* A block that marking reached may have been dropped since, and its C memory rightly freed. So a
 * dangling pointer counts only if its block is reached in a second cycle. */
static void check_naked_pointer(const ta_word *block, const ta_word *field) {
  union ta_record *record = ta_history_find(block);
  const bool dangles = ta_memcheck_is_freed((const void *)*field);
  const bool again = dangles && record->suspect && block != newly_suspect;
  if (dangles && !record->suspect) {
    record->suspect = true;
    newly_suspect = block;
  }
  if (again || ta_check.options.naked_pointers != 0)
    ta_report_naked(block, field, 0,
                    dangles ? ", which has been freed: the heap may grow into that place" : "");
}

static void check_outside(const ta_word *block, const ta_word *field) {
  if (ta_history_state(block) != TA_LIVE)
    return;
  if (ta_area_holds((const void *)*field))
    ta_barrier_check_field(block, field, 0);
  else if (at_sweep_start &&
           (ta_memcheck_mode != TA_MEMCHECK_OFF || ta_check.options.naked_pointers != 0) &&
           is_naked(*field))
    check_naked_pointer(block, field);
}

static enum ta_role role_of(const ta_word *block) {
  const enum ta_state_of_block state = ta_history_state(block);
  if (state == TA_IN_QUARANTINE)
    return TA_QUARANTINED;
  return state == TA_ZONE ? TA_RED_ZONE : TA_ORDINARY;
}

struct description {
  char text[120];
};

static struct description describe(const ta_word *block) {
  static const char *const colours[] = {"white", "grey", "blue", "black"};
  static const char *const roles[] = {
      [TA_ORDINARY] = "", [TA_QUARANTINED] = ", in quarantine", [TA_RED_ZONE] = ", a red zone"};
  struct description description = {"none"};
  if (block != NULL)
    snprintf(description.text, sizeof description.text, "%p, %s, %zu fields, tag %u%s",
             (const void *)block, colours[ta_colour(*block) >> 8], ta_words(*block) - 1,
             ta_tag(*block), roles[role_of(block)]);
  return description;
}

static void report(const struct ta_violation *violation, uintptr_t suspect) {
  struct ta_finding finding = {.invariant = ta_invariant_name(violation->invariant),
                               .culprit = suspect,
                               .address = violation->block == NULL ? NULL : violation->address};
  const ta_word *unmarked = violation->invariant == TA_DANGLING_FIELD
                                ? ta_major_block_of_value(*(const ta_word *)violation->address)
                                : NULL;
  if (unmarked != NULL) {
    finding.fault = TA_MISSING_BARRIER;
    finding.culprit = ta_barrier_who_dropped(unmarked, violation->block);
    finding.inferred = true;
  }
  ta_found(finding,
           "%s%s\n  address: %p\n  in the block at: %s\n  previous neighbour: %s\n"
           "  next neighbour: %s",
           unmarked != NULL ? "marking has missed a live block: " : "", violation->detail,
           violation->address, describe(violation->block).text, describe(violation->previous).text,
           describe(violation->next).text);
}

void ta_major_bad_header(const ta_word *block, uintptr_t suspect) {
  /* The header is no guide to the neighbours, but the history is. */
  const struct ta_story story = ta_history_story(block);
  struct ta_violation violation = {.invariant = TA_TILING,
                                   .address = block,
                                   .block = block,
                                   .previous = ta_history_story(block - 1).block,
                                   .next = story.words == 0 ? NULL : block + story.words};
  snprintf(violation.detail, sizeof violation.detail, "the header was overwritten with %#" PRIxPTR,
           *block);
  report(&violation, suspect);
  caml_fatal_error("treealloc: the heap is corrupt");
}

static void check_invariants(void) {
  static struct ta_chunk *chunks;
  static size_t capacity;
  size_t count = 0;
  for (const char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk)) {
    chunks = ta_make_room(chunks, count, &capacity, sizeof *chunks);
    chunks[count++] = (struct ta_chunk){(const ta_word *)chunk, ta_chunk_words(chunk)};
  }
  const struct ta_heap_view view = {
      .chunks = chunks,
      .chunk_count = count,
      .phase = at_sweep_start ? TA_SWEEPING : (enum ta_phase)caml_gc_phase,
      .cursor = (const ta_word *)(at_sweep_start ? caml_heap_start : caml_gc_sweep_hp),
      .free_words = caml_fl_cur_wsz,
      .white_remnants = treealloc_tree() == NULL && !at_sweep_start,
      .tree = treealloc_tree(),
      .quarantine_words = ta_quarantine_words(),
      .role = role_of,
      .outside = check_outside};
  struct ta_violation violation;
  const enum ta_verdict verdict = ta_check_heap(&view, &violation);
  if (verdict == TA_NO_MEMORY)
    ta_out_of_memory();
  /* A damaged guard tells the cause of a violation better. A sweep checks each guard anyway. */
  if (verdict == TA_VIOLATED || !at_sweep_start)
    ta_major_walk(ta_major_check_guards);
  if (verdict == TA_VIOLATED)
    report(&violation, 0);
}

void ta_full_check(bool marking_is_done) {
  if (!ta_major_chunks_are_sound()) {
    ta_found((struct ta_finding){.invariant = "tiling"},
             "the list of chunks does not add up to the heap's %ld words in %ld chunks",
             Caml_state->stat_heap_wsz, Caml_state->stat_heap_chunks);
    return;
  }
  at_sweep_start = marking_is_done;
  newly_suspect = NULL;
  check_invariants();
}
