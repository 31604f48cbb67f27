/* Each way in which corrupt.ml breaks an invariant of the heap. */
#define CAML_NAME_SPACE
#define CAML_INTERNALS
#include <caml/alloc.h>
#include <caml/fail.h>
#include <caml/freelist.h>
#include <caml/gc.h>
#include <caml/major_gc.h>
#include <caml/minor_gc.h>
#include <caml/mlvalues.h>
#include <string.h>
#include <unistd.h>

enum { ROW_WOSIZE = 300 };

/* A hole that a dead row left, and so not the free end of a chunk. */
static value find_hole(void) {
  for (char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk)) {
    const header_t *const end = (const header_t *)(chunk + Chunk_size(chunk));
    for (header_t *block = (header_t *)chunk; block < end; block += Whsize_hd(*block))
      if (Is_blue_hd(*block) && Wosize_hd(*block) / ROW_WOSIZE == 1)
        return Val_hp(block);
  }
  caml_failwith("found no hole");
}

value corrupt_damage(value name, value row, value other) {
  const char *const damage = String_val(name);
  if (strcmp(damage, "size") == 0)
    Hd_val(row) |= (header_t)1 << 50;
  else if (strcmp(damage, "colour") == 0)
    Hd_val(row) = Make_header(Wosize_val(row), Tag_val(row), Caml_gray);
  else if (strcmp(damage, "total") == 0)
    caml_fl_cur_wsz -= 1000;
  else if (strcmp(damage, "link") == 0)
    Field(find_hole(), 0) = (value)Hp_val(other);
  else if (strcmp(damage, "dangling") == 0)
    Field(row, 7) = find_hole();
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
    caml_empty_minor_heap();
  }
  _exit(0);
}
