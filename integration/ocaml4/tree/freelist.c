/* The runtime's free-list interface, served by the tree. This takes the place of freelist.o. */
#include "alloc/sweep.h"
#include "integration/ocaml4/tree/chunks.h"
#include "integration/ocaml4/tree/give_back.h"
#include "integration/ocaml4/tree/pressure.h"
#include "integration/ocaml4/tree/seams.h"
#include "integration/ocaml4/tree/state.h"

static header_t *allocate(mlsize_t wosize) {
  ta_word *block = ta_heap_allocate(&ta_backend.heap, Whsize_wosize(wosize));
  ta_backend.allocations += block != NULL;
  ta_backend_publish();
  return block;
}

/* Also called at start-up, when a compaction rebuilds, and for the last sweep at shutdown. Only the
 * sweep of an ordinary cycle follows the clean phase. */
static void init_merge(void) {
  ta_sweep_begin(&ta_backend.heap);
  ta_signposts_forget(&ta_backend.signposts);
  if (caml_gc_phase == Phase_clean)
    ta_give_back_before_sweep();
  else if (caml_gc_phase == Phase_idle)
    ta_give_back_after_compaction();
}

static header_t *merge_block(value dead, char *limit) {
  ta_word *next = ta_sweep(&ta_backend.heap, Hp_val(dead), (const ta_word *)limit);
  /* The checker, which wraps this function, does without the copier that follows signposts. */
  if (caml_fl_p_merge_block == merge_block)
    ta_signposts_add(&ta_backend.signposts, Hp_val(caml_fl_merge));
  ta_backend_publish();
  return next;
}

/* Holes that are not in the heap yet, linked through field 0. The index cannot take them. */
static ta_word *early_holes;

static void add_free(ta_word *start, size_t words) {
  if (words < TA_MIN_HOLE_WORDS || Is_in_heap(start)) {
    ta_heap_add_free(&ta_backend.heap, start, words);
    ta_backend_publish();
  } else {
    start[0] = ta_hole_header(words);
    start[1] = (ta_word)early_holes;
    early_holes = start;
  }
}

void ta_freelist_chunk_added(void) {
  ta_word *hole = early_holes;
  early_holes = NULL;
  while (hole != NULL) {
    ta_word *next = (ta_word *)hole[1];
    add_free(hole, ta_words(*hole));
    hole = next;
  }
}

static void add_blocks(value first) {
  for (value block = first; block != 0;) {
    const value next = Field(block, 0);
    add_free(Hp_val(block), Whsize_val(block));
    block = next;
  }
}

/* One header is enough for any size: no address space comes near Max_wosize. */
static void make_free_blocks(value *start, mlsize_t words, int do_merge, int colour) {
  if (words == 0)
    return;
  if (do_merge) {
    add_free((ta_word *)start, words);
  } else {
    Hd_hp(start) = words == 1 ? TA_FRAGMENT : ta_header(words, (enum ta_colour)colour, 0);
    ta_backend.unlisted_chunk = (const char *)start;
  }
}

header_t *(*caml_fl_p_allocate)(mlsize_t) = allocate;
void (*caml_fl_p_init_merge)(void) = init_merge;
header_t *(*caml_fl_p_merge_block)(value, char *) = merge_block;
void (*caml_fl_p_add_blocks)(value) = add_blocks;
void (*caml_fl_p_make_free_blocks)(value *, mlsize_t, int, int) = make_free_blocks;
asize_t caml_fl_cur_wsz;
value caml_fl_merge;

/* Only a number to show in Gc.get. It is kept as given, or Gc.set would see a change every time. */
uintnat caml_allocation_policy;

void caml_set_allocation_policy(uintnat policy) {
  caml_allocation_policy = policy;
  if (caml_heap_start == NULL)
    ta_backend_start();
}

/* The chunk that a second compaction moves everything to is first in the list and one hole, of
 * which the index knows nothing. */
static size_t count_live_words(void) {
  const size_t words = (size_t)Caml_state->stat_heap_wsz - ta_backend.heap.free_words;
  return caml_heap_start == ta_backend.unlisted_chunk ? words - ta_chunk_words(caml_heap_start)
                                                      : words;
}

void caml_fl_reset_and_switch_policy(intnat policy) {
  if (policy != -1)
    caml_allocation_policy = (uintnat)policy;
  const size_t live_words = count_live_words();
  ta_backend.unlisted_chunk = NULL;
  ta_heap_reset(&ta_backend.heap);
  ta_seams_join(live_words);
  ta_trim_forget_pages(&ta_backend.trim);
  ta_pressure_after_compaction();
  ta_backend_publish();
}
