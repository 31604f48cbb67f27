#define CAML_NAME_SPACE
#define CAML_INTERNALS
#include <caml/fail.h>
#include <caml/freelist.h>
#include <caml/gc.h>
#include <caml/major_gc.h>
#include <caml/memory.h>
#include <caml/minor_gc.h>
#include <caml/roots.h>

static value root = Val_unit;
static long minor_scans;

static void scan(scanning_action action) {
  minor_scans += action == caml_oldify_one;
  action(root, &root);
}

value internals_hook_root(value list) {
  root = list;
  caml_scan_roots_hook = scan;
  return Val_unit;
}

value internals_hooked_root(value unit) {
  (void)unit;
  return root;
}

value internals_minor_scans(value unit) {
  (void)unit;
  return Val_long(minor_scans);
}

/* The runtime allows the chunk's space to be freed before or after the chunk is added. */
value internals_add_empty_chunk(value free_first) {
  char *chunk = caml_alloc_for_heap(1 << 20);
  if (chunk == NULL)
    caml_raise_out_of_memory();
  const mlsize_t words = Wsize_bsize(Chunk_size(chunk));
  caml_make_free_blocks((value *)chunk, words, Bool_val(free_first), Caml_blue);
  if (caml_add_to_heap(chunk) != 0)
    caml_raise_out_of_memory();
  if (!Bool_val(free_first))
    caml_make_free_blocks((value *)chunk, words, 1, Caml_blue);
  return Val_unit;
}
