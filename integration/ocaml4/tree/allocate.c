/* The runtime's entry points for allocating in the major heap, with the allocator's common cases
 * inlined. Promotion calls one of them for every block that survives a minor collection. */
#include "integration/ocaml4/tree/chunks.h"
#include "integration/ocaml4/tree/state.h"

_Static_assert(TA_BUMP_WORDS == Whsize_wosize(Max_young_wosize), "promotion can always bump");

/* A new block is black if the running cycle has yet to sweep its place, or it would be freed. */
static inline enum ta_colour colour_at(const ta_word *block) {
  const bool unswept = caml_gc_phase < Phase_sweep ||
                       (caml_gc_phase == Phase_sweep && (const char *)block >= caml_gc_sweep_hp);
  return unswept ? TA_BLACK : TA_WHITE;
}

static __attribute__((noinline)) value after_requesting_slice(value block) {
  caml_request_major_slice();
  return block;
}

static inline value hand_over(ta_word *block, size_t words, tag_t tag) {
  *block = ta_header(words, colour_at(block), tag);
  ta_state.allocations++;
  ta_state_publish();
  caml_allocated_words += words;
  if (caml_allocated_words > Caml_state->minor_heap_wsz)
    return after_requesting_slice(Val_hp(block));
  return Val_hp(block);
}

value caml_alloc_shr_no_track_noexc(mlsize_t wosize, tag_t tag) {
  if (wosize > Max_wosize)
    return 0;
  /* An empty block is not allowed in the heap, but some stubs ask for one and get by. */
  if (wosize == 0)
    return Atom(tag);
  const size_t words = Whsize_wosize(wosize);
  ta_word *block = ta_heap_allocate(&ta_state.heap, words);
  if (block == NULL) {
    if (!ta_chunks_grow(words))
      return 0;
    block = ta_heap_allocate(&ta_state.heap, words);
  }
  return hand_over(block, words, tag);
}

static __attribute__((noinline)) value allocate_or_raise(mlsize_t wosize, tag_t tag) {
  const value block = caml_alloc_shr_no_track_noexc(wosize, tag);
  if (block != 0)
    return block;
  if (Caml_state->in_minor_collection)
    caml_fatal_error("out of memory");
  caml_raise_out_of_memory();
}

value caml_alloc_shr_for_minor_gc(mlsize_t wosize, tag_t tag, header_t young_header) {
  (void)young_header;
  ta_word *block = ta_heap_allocate_quickly(&ta_state.heap, Whsize_wosize(wosize));
  if (block == NULL)
    return allocate_or_raise(wosize, tag);
  return hand_over(block, Whsize_wosize(wosize), tag);
}

value caml_alloc_shr(mlsize_t wosize, tag_t tag) {
  const value block = allocate_or_raise(wosize, tag);
  caml_memprof_track_alloc_shr(block);
  return block;
}

value caml_alloc_shr_with_profinfo(mlsize_t wosize, tag_t tag, intnat profinfo) {
  (void)profinfo;
  return caml_alloc_shr(wosize, tag);
}
