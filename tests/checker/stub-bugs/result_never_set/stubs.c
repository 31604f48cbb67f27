#include <caml/alloc.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value make_pair(value first) {
  const value pair = caml_alloc_small(2, 0);
  Field(pair, 0) = first;
#ifdef FIXED
  Field(pair, 1) = first;
#endif /* BUG otherwise, although the pair dies before any collection reads it */
  return pair;
}
