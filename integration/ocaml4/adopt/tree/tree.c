/* The tree allocator behind the free-list pointers of an unmodified runtime.
 *
 * That runtime still adds and frees chunks by itself, and not always through those pointers. So we
 * cannot prepare the index when a chunk arrives, as the linked allocator does. Instead, `cover`
 * prepares it for a range of addresses just before a hole there is recorded, and the index is
 * rebuilt after each compaction. If there is no memory for the index, we hand the holes to the
 * runtime's best-fit, which keeps its lists inside them and so needs none. */
#include "alloc/nodes.h"
#include "alloc/sweep.h"
#include "integration/ocaml4/adopt/takeover.h"
#include "integration/ocaml4/adopt/tree/reserve.h"
#include "integration/ocaml4/runtime.h"

enum { SAME_POLICY = -1, BEST_FIT = 2 };

static struct ta_heap heap;
static struct ta_reserve reserve;
static uint64_t allocations;
static const char *covered_limit; /* the end of the last chunk that this sweep has covered */

static const char no_memory[] = "there was no memory for the tree's index, so it went on without";

static void forget_index(void) {
  heap = (struct ta_heap){0};
  reserve = (struct ta_reserve){0};
  covered_limit = NULL;
}

static void forget_everything(void) {
  ta_nodes_free_all();
  forget_index();
}

static void start_afresh(void) {
  forget_index();
  ta_heap_init(&heap, ta_nodes_source, (uintptr_t *)&caml_fl_merge);
}

static void give_to_best_fit(ta_word *hole) {
  caml_make_free_blocks((value *)hole, ta_words(*hole), 1, Caml_white);
}

/* Returns the heap to the runtime's allocator for good. It has to be best-fit, whatever policy
 * Gc.get goes on showing: the other two accept holes only in address order, as the sweeper finds
 * them. */
static void hand_back(void) {
  const uintnat shown_policy = caml_allocation_policy;
  ta_reserve_draw(&reserve, &heap, SIZE_MAX);
  ta_heap_close_bump(&heap);
  caml_fl_reset_and_switch_policy(BEST_FIT);
  caml_allocation_policy = shown_policy;
  caml_fl_merge = 0;
  for (size_t words = TA_MIN_HOLE_WORDS; words < TA_LARGE_WORDS; words++)
    while (heap.holes.buckets.lowest[words] != NULL)
      give_to_best_fit(ta_buckets_take(&heap.holes.buckets, words));
  for (ta_word *hole; (hole = ta_tree_lowest_fit(&heap.holes.radix, TA_LARGE_WORDS)) != NULL;) {
    ta_tree_remove(&heap.holes.radix, hole);
    give_to_best_fit(hole);
  }
  forget_everything();
  ta_takeover_abandon(no_memory);
}

/* Prepares the index for holes in that range. If there is no memory for that, it hands the heap
 * back and returns false; the caller must then pass its own request on to the runtime. */
static bool cover(const ta_word *start, size_t words) {
  if (ta_heap_add_chunk(&heap, start, words))
    return true;
  hand_back();
  return false;
}

static __attribute__((noinline)) header_t *allocate_slowly(size_t words) {
  ta_word *block = ta_heap_allocate(&heap, words);
  if (block == NULL) {
    ta_reserve_draw(&reserve, &heap, words);
    block = ta_heap_allocate(&heap, words);
  }
  allocations += block != NULL;
  caml_fl_cur_wsz = heap.free_words;
  return block;
}

static inline header_t *allocate_quickly(size_t words) {
  ta_word *const block = ta_heap_allocate_quickly(&heap, words);
  if (block == NULL)
    return allocate_slowly(words);
  allocations++;
  caml_fl_cur_wsz = heap.free_words;
  return block;
}

static __attribute__((noinline)) header_t *allocate_from_bucket(size_t words) {
  return allocate_quickly(words);
}

/* Taking a hole from a bucket may call a function. That case is kept out of line, so that the
 * commonest one, cutting from the bump region, compiles to code with no stack frame. */
static header_t *allocate(mlsize_t wosize) {
  const size_t words = Whsize_wosize(wosize);
  if (ta_heap_has_bucketed(&heap, words))
    return allocate_from_bucket(words);
  return allocate_quickly(words);
}

/* The runtime calls this before each sweep, and also near the end of a compaction. We recognise the
 * latter by the idle phase and a count of free words that the runtime has zeroed. By then the
 * compactor has overwritten our holes and freed some of their chunks, so the index is discarded. */
static void init_merge(void) {
  if (caml_gc_phase == Phase_idle && caml_fl_cur_wsz == 0) {
    ta_nodes_recycle();
    start_afresh();
  }
  covered_limit = NULL;
  ta_sweep_begin(&heap);
}

static header_t *merge_block(value dead, char *limit) {
  if (__builtin_expect(limit != covered_limit, 0)) {
    if (!cover(Hp_val(dead), (size_t)((ta_word *)limit - Hp_val(dead))))
      return caml_fl_merge_block(dead, limit);
    covered_limit = limit;
  }
  ta_word *const next =
      ta_sweep(&heap, Hp_val(dead), ta_reserve_sweep_limit(&reserve, (const ta_word *)limit));
  caml_fl_cur_wsz = heap.free_words;
  return next;
}

/* The runtime's version splits a range above Max_wosize into several blocks. No address space is
 * that large, so one header is always enough. */
static void make_free_blocks(value *start, mlsize_t words, int do_merge, int colour) {
  if (words == 0)
    return;
  if (!do_merge) {
    Hd_hp(start) = words == 1 ? TA_FRAGMENT : ta_header(words, (enum ta_colour)colour, 0);
  } else if (cover((ta_word *)start, words)) {
    ta_heap_add_free(&heap, (ta_word *)start, words);
    caml_fl_cur_wsz = heap.free_words;
  } else {
    caml_make_free_blocks(start, words, do_merge, colour);
  }
}

static bool is_whole_chunk(value block) {
  const char *chunk = caml_heap_start;
  while (chunk != NULL && chunk != (const char *)Hp_val(block))
    chunk = Chunk_next(chunk);
  return chunk != NULL && ta_chunk_words(chunk) == Whsize_val(block);
}

static void add_blocks(value block) {
  while (block != 0) {
    const value next = Field(block, 0);
    if (ta_takeover_holds() && is_whole_chunk(block) && cover(Hp_val(block), Whsize_val(block))) {
      ta_reserve_replace(&reserve, &heap, Hp_val(block), Whsize_val(block));
      caml_fl_cur_wsz = heap.free_words;
    } else {
      caml_make_free_blocks((value *)Hp_val(block), Whsize_val(block), 1, Caml_white);
    }
    block = next;
  }
}

/* The debug runtime would check the stock lists, which are empty, against our total. */
static void check_nothing(void) {
}

void ta_takeover_resume(void) {
  caml_fl_p_allocate = allocate;
  caml_fl_p_init_merge = init_merge;
  caml_fl_p_merge_block = merge_block;
  caml_fl_p_add_blocks = add_blocks;
  caml_fl_p_make_free_blocks = make_free_blocks;
  if (&caml_fl_p_check != NULL)
    caml_fl_p_check = check_nothing;
}

static void index_holes(ta_word *block, const ta_word *end) {
  for (; block < end; block += ta_words(*block))
    if (ta_colour(*block) == TA_BLUE)
      ta_heap_add_free(&heap, block, ta_words(*block));
}

void ta_takeover_begin(void) {
  /* Allocating the index is the only step that can fail, so it comes before any change to the heap.
   * start_afresh clears the sweeper's caml_fl_merge, which is saved so that a failure can restore
   * it. */
  const value stock_note = caml_fl_merge;
  ta_nodes_free_all();
  start_afresh();
  for (const char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk)) {
    if (!ta_heap_add_chunk(&heap, (const ta_word *)chunk, ta_chunk_words(chunk))) {
      caml_fl_merge = stock_note;
      forget_everything();
      ta_takeover_abandon(no_memory);
      return;
    }
  }
  /* Resetting the stock free list colours every free block blue, which is how index_holes finds
   * them. It also empties the stock lists, so that a later reset does not follow links that we have
   * overwritten. */
  caml_fl_reset_and_switch_policy(SAME_POLICY);
  for (char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk))
    index_holes((ta_word *)chunk, (const ta_word *)chunk + ta_chunk_words(chunk));
  caml_fl_cur_wsz = heap.free_words;
  ta_takeover_resume();
}

/* Two pointers are tested because a profiler, such as our timer, may have wrapped one. A change of
 * policy replaces them all. */
bool ta_takeover_holds(void) {
  return caml_fl_p_allocate == allocate || caml_fl_p_make_free_blocks == make_free_blocks;
}

const char *ta_takeover_allocator(void) {
  return "tree";
}

uint64_t ta_takeover_allocations(void) {
  return allocations;
}
