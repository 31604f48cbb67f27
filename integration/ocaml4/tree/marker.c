/* Our marker on OCaml 4 (the loop is in integration/common/tree/marking.h). As an automatic slice
 * begins, it does nearly all of that slice's marking, and takes it off the runtime's schedule. */
#include "integration/common/tree/marking.h"
#include "integration/ocaml4/tree/mark_stack.h"
#include "integration/ocaml4/tree/pace.h"
#include "integration/ocaml4/tree/state.h"

/* See the file `shortcuts.redirects`. */
TA_SHARED __typeof__(caml_major_collection_slice) treealloc_automatic_slice;

/* The runtime has to do some of each slice, because it alone notices that marking has ended. */
enum { RUNTIME_SHARE_WORDS = 64 };

struct ta_marker {
  struct ta_mark_stack *stack;
  uintptr_t arena_base;
};

static inline bool ta_marker_follows(const struct ta_marker *marker, ta_word field) {
  const uintptr_t unit = (field - marker->arena_base) >> TA_UNIT_LOG;
  return field % 2 == 0 && unit < TA_ARENA_UNITS && ta_backend.arena.mapped[unit] != 0;
}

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
  if (stack->count == stack->capacity)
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

/* If not, only the runtime's page table knows which pointers lead into the heap. */
static bool is_all_in_arena(void) {
  return ta_backend.arena.mapped_bytes - ta_backend.spares.bytes ==
         Bsize_wsize((size_t)Caml_state->stat_heap_wsz) +
             (size_t)Caml_state->stat_heap_chunks * sizeof(heap_chunk_head);
}

/* The runtime has two private variables that marking must update: whether ephemerons need another
 * look, and the words marked, from which it decides on a compaction. caml_darken updates both. So
 * it is shown a block of that many words, in the place of the heap's first header. */
static void report_marking(size_t words) {
  ta_word *const header = (ta_word *)caml_heap_start;
  const ta_word saved = *header;
  *header = ta_header(words, TA_WHITE, Abstract_tag);
  caml_darken(Val_hp(header), NULL);
  *header = saved;
}

static void mark(void) {
  if (!ta_pace_is_plain_marking() || caml_major_work_credit != 0 || !is_all_in_arena())
    return;
  double *const scheduled = &caml_major_ring[caml_major_ring_index];
  const double cycle_words = ta_pace_marking_words();
  const double share_words =
      (*scheduled + ta_pace_due(caml_extra_heap_resources)) * cycle_words - RUNTIME_SHARE_WORDS;
  if (share_words < 1)
    return;
  struct ta_marker marker = {(struct ta_mark_stack *)Caml_state->mark_stack, ta_backend.arena.base};
  const size_t done_words = ta_mark(&marker, (size_t)share_words, TA_WHITE, TA_BLACK);
  if (done_words == 0)
    return;
  report_marking(done_words);
  *scheduled -= ((double)done_words < share_words ? (double)done_words : share_words) / cycle_words;
}

static caml_timing_hook displaced_hook;

static void begin_slice(void) {
  caml_major_slice_begin_hook = displaced_hook;
  if (displaced_hook != NULL)
    displaced_hook();
  mark();
}

/* We mark after any hook of the program's, so that whatever times slices sees our work too. */
void treealloc_automatic_slice(intnat work) {
  displaced_hook = caml_major_slice_begin_hook;
  caml_major_slice_begin_hook = begin_slice;
  caml_major_collection_slice(work);
}
