/* Our marker on OCaml 4 (the loop is in integration/common/tree/marking.h). As a slice begins, it
 * does nearly all of that slice's marking, and takes it off the runtime's schedule.
 *
 * The linked allocator and the module of `treealloc run` tell in different ways whether a pointer
 * leads into the heap. Each includes this file once, and defines ta_marker_follows. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_MARKER_H
#define TREEALLOC_INTEGRATION_OCAML4_MARKER_H

#include "integration/common/tree/marking.h"
#include "integration/ocaml4/mark_stack.h"
#include "integration/ocaml4/pace.h"

/* The runtime has to do some of each slice, because it alone notices that marking has ended. */
enum { TA_RUNTIME_SHARE_WORDS = 64 };

struct ta_marker {
  struct ta_mark_stack *stack;
  uintptr_t base; /* for ta_marker_follows */
};

static inline bool ta_marker_stack_is_empty(const struct ta_marker *marker) {
  return marker->stack->count == 0;
}

static inline struct ta_fields ta_marker_pop(struct ta_marker *marker, size_t most) {
  struct ta_mark_entry *const top = &marker->stack->entries[marker->stack->count - 1];
  const ta_word *const start = ta_mark_entry_start(top), *const end = ta_mark_entry_end(top);
  if (end - start > (ptrdiff_t)most) {
    ta_mark_entry_skip(top, most);
    return (struct ta_fields){start, start + most};
  }
  marker->stack->count--;
  /* Obj.truncate may have cut the block short since it was pushed. */
  return (struct ta_fields){start, end > start ? end : start};
}

static inline bool ta_marker_push(struct ta_marker *marker, const ta_word *block, size_t first,
                                  size_t words) {
  struct ta_mark_stack *const stack = marker->stack;
  if (stack->count == stack->capacity || (!TA_PUSHES_CLOSURES && ta_tag(*block) == Closure_tag))
    return false;
  stack->entries[stack->count++] = ta_mark_entry(block, first, words);
  return true;
}

static inline size_t ta_marker_first_word(const ta_word *block, unsigned tag) {
  return tag == Closure_tag && !TA_SCANS_WHOLE_CLOSURES ? 1 + Start_env_closinfo(block[2]) : 1;
}

static inline void ta_marker_hand_over(struct ta_marker *marker, ta_word pointer) {
  (void)marker;
  caml_darken((value)pointer, NULL);
}

/* The runtime has two private variables that marking must update: whether ephemerons need another
 * look, and the words marked, from which it decides on a compaction. caml_darken updates both. So
 * it is shown a block of that many words, in the place of the heap's first header. */
static inline void ta_marker_report(size_t words) {
  ta_word *const header = (ta_word *)caml_heap_start;
  const ta_word saved = *header;
  *header = ta_header(words, TA_WHITE, Abstract_tag);
  caml_darken(Val_hp(header), NULL);
  *header = saved;
}

/* Call it from the hook at the start of a slice. */
static inline void ta_marker_work(uintptr_t base) {
  if (!ta_pace_is_plain_marking() || caml_major_work_credit != 0)
    return;
  double *const scheduled = &caml_major_ring[caml_major_ring_index];
  const double cycle_words = ta_pace_marking_words();
  const double share_words =
      (*scheduled + ta_pace_due(caml_extra_heap_resources)) * cycle_words - TA_RUNTIME_SHARE_WORDS;
  if (share_words < 1)
    return;
  struct ta_marker marker = {(struct ta_mark_stack *)Caml_state->mark_stack, base};
  const size_t done_words = ta_mark(&marker, (size_t)share_words, TA_WHITE, TA_BLACK);
  if (done_words == 0)
    return;
  ta_marker_report(done_words);
  *scheduled -= ((double)done_words < share_words ? (double)done_words : share_words) / cycle_words;
}

#endif
