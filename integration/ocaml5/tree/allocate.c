/* The runtime's one way to allocate in the major heap. */
#include "integration/ocaml5/releases/pacing.h"
#include "integration/ocaml5/tree/contended.h"
#include "integration/ocaml5/tree/heaps.h"

/* An empty block is not allowed in the heap, but some stubs ask for one and get by. They get a
 * header outside it. Marshal would write to that, so it cannot be the runtime's constant atom. */
static ta_word *empty_block(tag_t tag) {
  static ta_word headers[TA_TAG_MASK + 1];
  __atomic_store_n(&headers[tag], ta_header(1, TA_UNMARKABLE, tag), __ATOMIC_RELAXED);
  return &headers[tag];
}

static __attribute__((noinline)) ta_word *allocate_slowly(struct ta_local *local, size_t words,
                                                          tag_t tag) {
  if (words == 1)
    return empty_block(tag);
  ta_word *const block = ta_local_allocate(local, words, ta_use_of(words, tag));
  ta_heaps_report_sweeping(local);
  if (block == NULL)
    return NULL;
  /* If the runtime's copier loses the race to promote a continuation, it gives the spare copy a
   * header with one field too few. The last word then has to read as a header of its own. */
  if (tag == Cont_tag)
    block[words - 1] = ta_header(1, TA_UNMARKABLE, TA_ABSTRACT_TAG);
  *block = ta_header(words, ta_fresh_colour(), tag);
  return block;
}

value *caml_shared_try_alloc(struct caml_heap_state *heap, mlsize_t wosize, tag_t tag,
                             reserved_t reserved) {
  struct ta_local *const local = ta_local_of(heap);
  if (reserved == TA_WANTS_LINE)
    return (value *)ta_allocate_line(local);
  if (wosize > Max_wosize)
    return NULL;
  const size_t words = Whsize_wosize(wosize);
  ta_word *const block =
      wosize == 0 || tag == Cont_tag ? NULL : ta_local_allocate_quickly(local, words);
  if (block == NULL)
    return (value *)allocate_slowly(local, words, tag);
  *block = ta_header(words, ta_fresh_colour(), tag);
  return (value *)block;
}
