/* The data that shared_heap.o defines. Under `treealloc run` the program's own is used. */
#include "integration/ocaml5/runtime.h"

atomic_uintnat caml_compactions_count;

struct global_heap_state caml_global_heap_state = {
    .MARKED = TA_WHITE, .UNMARKED = TA_GREY, .GARBAGE = TA_BLUE};

/* The one empty block of each tag. An atom's value is the address after its header. */
#define ATOMS_1(tag) (TA_UNMARKABLE + (tag))
#define ATOMS_4(tag) ATOMS_1(tag), ATOMS_1((tag) + 1), ATOMS_1((tag) + 2), ATOMS_1((tag) + 3)
#define ATOMS_16(tag) ATOMS_4(tag), ATOMS_4((tag) + 4), ATOMS_4((tag) + 8), ATOMS_4((tag) + 12)
#define ATOMS_64(tag)                                                                              \
  ATOMS_16(tag), ATOMS_16((tag) + 16), ATOMS_16((tag) + 32), ATOMS_16((tag) + 48)
static const ta_word atoms[] = {ATOMS_64(0), ATOMS_64(64), ATOMS_64(128), ATOMS_64(192)};

value caml_atom(tag_t tag) {
  return (value)(atoms + tag + 1);
}
