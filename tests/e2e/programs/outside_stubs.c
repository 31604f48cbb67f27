#include <caml/gc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { BYTES = 2 * sizeof(value) };

value outside_lend(value cell) {
  header_t *const header =
      mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (header == MAP_FAILED)
    abort();
  *header = Caml_out_of_heap_header(1, Abstract_tag);
  caml_modify(&Field(cell, 0), (value)(header + 1));
  return Val_unit;
}

value outside_withdraw(value cell) {
  header_t *const header = (header_t *)Field(cell, 0) - 1;
  caml_modify(&Field(cell, 0), Val_unit);
  munmap(header, BYTES);
  return Val_unit;
}
