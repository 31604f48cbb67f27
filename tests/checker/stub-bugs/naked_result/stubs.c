#include <caml/alloc.h>
#include <caml/mlvalues.h>
#include <stdlib.h>

#ifdef FIXED
#define WRAP(pointer) caml_copy_nativeint((intnat)(pointer))
#define UNWRAP(counter) ((long *)Nativeint_val(counter))
#else
#define WRAP(pointer) ((value)(pointer)) /* BUG: OCaml 5's collector follows it */
#define UNWRAP(counter) ((long *)(counter))
#endif

value open_counter(value unit) {
  (void)unit;
  return WRAP(calloc(1, sizeof(long)));
}

value next_count(value counter) {
  return Val_long(++*UNWRAP(counter));
}
