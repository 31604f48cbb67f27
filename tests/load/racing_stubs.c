/* Global roots, which only C can register. A root is a malloc'ed cell, tagged as an integer. */
#define CAML_NAME_SPACE
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdlib.h>

value racing_register(value is_generational, value contents);
value racing_remove(value is_generational, value root);

value racing_register(value is_generational, value contents) {
  value *const cell = malloc(sizeof *cell);
  if (cell == NULL)
    caml_raise_out_of_memory();
  *cell = contents;
  if (Bool_val(is_generational))
    caml_register_generational_global_root(cell);
  else
    caml_register_global_root(cell);
  return (value)cell + 1;
}

/* Returns what the root held. */
value racing_remove(value is_generational, value root) {
  value *const cell = (value *)(root - 1);
  CAMLparam0();
  CAMLlocal1(contents);
  contents = *cell;
  if (Bool_val(is_generational))
    caml_remove_generational_global_root(cell);
  else
    caml_remove_global_root(cell);
  free(cell);
  CAMLreturn(contents);
}
