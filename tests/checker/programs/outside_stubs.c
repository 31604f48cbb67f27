#include <caml/alloc.h>
#include <caml/gc.h>
#include <caml/mlvalues.h>

/* The colour that the collector never marks: black on OCaml 4, and "not markable" on OCaml 5. */
enum { UNMARKABLE = 3 << 8 };

/* Read-only, so gold puts it in the same segment as the code. */
static const struct {
  header_t header;
  char text[8];
} constant = {(1 << 10) + UNMARKABLE + String_tag, "literal"};

value box_constant(value unit) {
  (void)unit;
  const value box = caml_alloc_small(1, 0);
  Field(box, 0) = (value)constant.text;
  return box;
}

__attribute__((aligned(16))) value box_function(value unit) {
  (void)unit;
  const value box = caml_alloc_small(1, 0);
  Field(box, 0) = (value)box_function;
  return box;
}
