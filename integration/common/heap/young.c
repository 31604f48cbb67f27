#include "integration/common/heap/young.h"

/* Bytecode keeps no names of globals. So its first allocations are all sampled: their stacks say
 * which top-level definition made each block. */
enum { FIRST_BYTECODE_WORDS = 1 << 14 };

static void draw(struct ta_young *young, struct ta_minor_heap heap) {
  young->period_words = !ta_is_native() && young->sampled_words < FIRST_BYTECODE_WORDS
                            ? 1
                            : ta_sampler_period_words(&young->sampler);
  const uint64_t words = ta_sampler_draw_words(&young->sampler, young->period_words);
  young->point = words < (uint64_t)(*heap.next - heap.start) ? *heap.next - words : NULL;
}

/* Our trigger lies half a word below the point. A loop that polls calls the runtime if the heap's
 * pointer merely equals the trigger, and would do so in each turn until it next allocates. */
void ta_young_arm(struct ta_young *young, struct ta_minor_heap heap, bool is_renewed) {
  if (is_renewed || *heap.trigger != young->installed)
    young->theirs = *heap.trigger;
  if (is_renewed ||
      (young->point != NULL && (young->point > *heap.next || young->point <= heap.start)))
    draw(young, heap);
  young->installed = young->point != NULL && young->point > young->theirs
                         ? (value *)((uintptr_t)young->point - sizeof(value) / 2)
                         : young->theirs;
  *heap.trigger = young->installed;
}

/* The point is `offset_words` above `low`, the allocation's first header. Its last block lies
 * lowest. Further points may fall in the same allocation. */
static void sample(struct ta_young *young, const value *low, struct ta_allocation allocation,
                   int64_t offset_words, uint64_t period_words) {
  const bool has_lengths = allocation.lengths != NULL;
  int64_t header_words = (int64_t)Whsize_wosize(allocation.wosize);
  for (int i = has_lengths ? allocation.count : 1; i-- > 0 && offset_words > 0;) {
    header_words -= (int64_t)Whsize_wosize(
        has_lengths ? Wosize_encoded_alloc_len(allocation.lengths[i]) : allocation.wosize);
    uint64_t points = 0;
    for (; offset_words > header_words; points++)
      offset_words -= 1 + (int64_t)ta_sampler_draw_words(&young->sampler, period_words);
    young->sampled_words += points * period_words;
    if (points != 0)
      ta_sample_young(&young->sampler, (uintptr_t)(low + header_words + 1), points * period_words,
                      has_lengths ? i : -1);
  }
}

/* The profiler runs OCaml code, which may collect or raise. If it returns, the allocation has its
 * final place at the heap's pointer. */
void ta_young_passed(struct ta_young *young, struct ta_minor_heap heap,
                     struct ta_allocation allocation,
                     void (*profile)(uintnat wosize, int is_from_ocaml, int count,
                                     unsigned char *lengths)) {
  const int64_t offset_words = young->point == NULL ? 0 : young->point - *heap.next;
  const uint64_t period_words = young->period_words;
  if (*heap.trigger != young->installed)
    young->theirs = *heap.trigger;
  if (*heap.next < young->theirs) {
    *heap.trigger = young->installed = young->theirs;
    profile(allocation.wosize, allocation.is_from_ocaml, allocation.count, allocation.lengths);
  }
  if (offset_words > 0 && offset_words <= (int64_t)Whsize_wosize(allocation.wosize))
    sample(young, *heap.next, allocation, offset_words, period_words);
  draw(young, heap);
  ta_young_arm(young, heap, false);
}

uintptr_t ta_heap_forward(uintptr_t block) {
  return Hd_val((value)block) == 0 ? (uintptr_t)Field((value)block, 0) : 0;
}
