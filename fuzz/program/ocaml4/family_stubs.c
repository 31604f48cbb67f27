/* The primitive of family.ml. */
#define CAML_INTERNALS
#include <caml/major_gc.h>
#include <caml/mlvalues.h>

value family_between_cycles(value unit) {
  (void)unit;
  return Val_bool(caml_gc_phase == Phase_idle);
}
