/* The fault is in main.ml; this only tells it which form to run. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value is_fixed(value unit) {
  (void)unit;
#ifdef FIXED
  return Val_true;
#else
  return Val_false;
#endif
}
