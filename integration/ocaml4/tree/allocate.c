/* The runtime's entry points for allocating in the major heap. */
#include "integration/ocaml4/tree/chunks.h"
#include "integration/ocaml4/tree/fresh.h"

/* Set by `treealloc time`, which samples these allocations. What it returns is called after one. */
TA_SHARED void (*(*treealloc_allocation_hook)(mlsize_t wosize))(void);

static ta_word *allocate_watched(size_t words, enum ta_use use) {
  void (*const done)(void) = treealloc_allocation_hook(Wosize_whsize(words));
  ta_word *const block = ta_chunks_allocate(words, use);
  if (done != NULL)
    done();
  return block;
}

static value allocate(mlsize_t wosize, tag_t tag, enum ta_use use) {
  if (wosize > Max_wosize)
    return 0;
  /* An empty block is not allowed in the heap, but some stubs ask for one and get by. */
  if (wosize == 0)
    return Atom(tag);
  const size_t words = Whsize_wosize(wosize);
  ta_word *block = treealloc_allocation_hook == NULL ? ta_chunks_allocate(words, use)
                                                     : allocate_watched(words, use);
  if (block == NULL)
    return 0;
  *block = ta_header(words, ta_colour_at(block, ta_black_from()), tag);
  ta_account(1, words);
  return Val_hp(block);
}

/* For Marshal and the profiler, which fill what they allocate. */
value caml_alloc_shr_no_track_noexc(mlsize_t wosize, tag_t tag) {
  return allocate(wosize, tag, TA_DENSE);
}

static value allocate_or_raise(mlsize_t wosize, tag_t tag) {
  const value block = allocate(wosize, tag, ta_use_of(Whsize_wosize(wosize), tag));
  if (block != 0)
    return block;
  if (Caml_state->in_minor_collection)
    caml_fatal_error("out of memory");
  caml_raise_out_of_memory();
}

value caml_alloc_shr_for_minor_gc(mlsize_t wosize, tag_t tag, header_t young_header) {
  (void)young_header;
  return allocate_or_raise(wosize, tag);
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
