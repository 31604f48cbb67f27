/* The stub of damage.ml. */
#define CAML_NAME_SPACE
#define CAML_INTERNALS
#include <caml/memory.h>
#include <caml/version.h>

/* The linters compile this file against OCaml 4 too. */
#if OCAML_VERSION_MAJOR >= 5
#include <caml/major_gc.h>
#include <caml/shared_heap.h>

enum { COLOUR = 1, SIZE = 2 };

/* `root` points to an array of pointers, which the marker has yet to reach as a cycle begins. */
value damage_and_end_cycle(value kind, value root) {
  CAMLparam1(root);
  caml_finish_major_cycle(0);
  const value array = Field(root, 0);
  const mlsize_t wosize = Wosize_val(array);
  if (Int_val(kind) == COLOUR) {
    /* The marker will pass the array by, and never mark what it holds. */
    *Hp_val(array) = Make_header(wosize, 0, caml_global_heap_state.MARKED);
  } else if (Int_val(kind) == SIZE) {
    /* The last two fields become a block that nobody allocated. */
    *Hp_val(array) = Make_header(wosize - 2, 0, caml_global_heap_state.UNMARKED);
    Field(array, wosize - 2) = Make_header(1, Abstract_tag, caml_global_heap_state.MARKED);
  }
  caml_finish_major_cycle(0);
  CAMLreturn(Val_unit);
}
#endif
