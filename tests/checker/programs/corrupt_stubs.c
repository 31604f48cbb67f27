/* Each way in which corrupt.ml breaks an invariant of the heap. */
#define CAML_NAME_SPACE
#define CAML_INTERNALS
#include <assert.h> /* for 5.5's sizeclasses.h */
#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/gc.h>
#include <caml/major_gc.h>
#include <caml/minor_gc.h>
#include <caml/mlvalues.h>
#include <caml/version.h>
#include <string.h>
#include <unistd.h>

#if OCAML_VERSION_MAJOR < 5
#include <caml/freelist.h>

#define WRONG_COLOUR Caml_gray

/* A hole that a dead row left, and so not the free end of a chunk. */
static value find_hole(value row) {
  for (char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk)) {
    const header_t *const end = (const header_t *)(chunk + Chunk_size(chunk));
    for (header_t *block = (header_t *)chunk; block < end; block += Whsize_hd(*block))
      if (Is_blue_hd(*block) && Wosize_hd(*block) / Wosize_val(row) == 1)
        return Val_hp(block);
  }
  caml_failwith("found no hole");
}

static void miscount(value row) {
  (void)row;
  caml_fl_cur_wsz -= 1000;
}
#else
#include "integration/ocaml5/backend.h"

#define WRONG_COLOUR NOT_MARKABLE

/* The header of a free slot of a pool that lies between two slots in use. */
#if OCAML_VERSION_MINOR < 5
#define FREE_HEADER 0
#else
#define FREE_HEADER Make_header(0, No_scan_tag, NOT_MARKABLE)
#endif

/* Free space beside the row. In a pool, the row has a slot of the largest size. In the tree, each
 * row takes its own size and a red zone of two words. */
static value find_hole(value row) {
  const bool in_tree = treealloc_world() != NULL;
  const intnat stride_words = in_tree ? (intnat)Whsize_val(row) + 2 : SIZECLASS_MAX;
  const header_t header = in_tree ? Make_header(stride_words - 1, 0, NOT_MARKABLE) : FREE_HEADER;
  for (intnat step = -1; step <= 1; step += 2)
    if (Hd_val((value)&Field(row, step * stride_words)) == header)
      return (value)&Field(row, step * stride_words);
  caml_failwith("found no hole");
}

/* Over pools, this takes a slot from the runtime, and makes it look free again. */
static void miscount(value row) {
  if (treealloc_world() != NULL) {
    ta_local_of(Caml_state->shared_heap)->spaces[TA_MOVABLE].blocks++;
    return;
  }
  value *slot = caml_shared_try_alloc(Caml_state->shared_heap, Wosize_val(row), 0, 0);
  slot[0] = FREE_HEADER;
  slot[1] = 0;
}
#endif

value corrupt_damage(value name, value row, value other) {
  const char *const damage = String_val(name);
  if (strcmp(damage, "size") == 0)
    *(header_t *)Hp_val(row) |= (header_t)1 << 50;
  else if (strcmp(damage, "colour") == 0)
    *(header_t *)Hp_val(row) = Make_header(Wosize_val(row), Tag_val(row), WRONG_COLOUR);
  else if (strcmp(damage, "total") == 0)
    miscount(row);
  else if (strcmp(damage, "link") == 0)
    Field(find_hole(row), 0) = (value)Hp_val(other);
  else if (strcmp(damage, "run") == 0) /* from 5.5 on, this claims the next slot as free too */
    *(header_t *)Hp_val(find_hole(row)) += Make_header(1, 0, 0);
  else if (strcmp(damage, "dangling") == 0)
    Field(row, 7) = find_hole(row);
  else if (strcmp(damage, "interior") == 0)
    Field(row, 7) = (value)&Field(other, 100);
  else if (strcmp(damage, "none") != 0)
    caml_invalid_argument("unknown damage");
  return Val_unit;
}

/* In C, because Gc.minor runs major slices too, and those reach a check of their own. */
value corrupt_collect_minor_and_vanish(value unit) {
  (void)unit;
  for (int i = 0; i < 10; i++) {
    caml_alloc_tuple(1);
#if OCAML_VERSION_MAJOR < 5
    caml_empty_minor_heap();
#else
    caml_empty_minor_heaps_once();
#endif
  }
  _exit(0);
}
