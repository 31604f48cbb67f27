/* The caml_ba_array lies inside the custom block, which moves, but a pointer to it is
   kept across an allocation. */
#include <caml/alloc.h>
#include <caml/bigarray.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value summarise_samples(value samples) {
  CAMLparam1(samples);
  CAMLlocal1(bins);
  struct caml_ba_array *series = Caml_ba_array_val(samples);
  bins = caml_alloc(200, 0);
#ifdef FIXED
  series = Caml_ba_array_val(samples);
#endif
  const unsigned char *level = series->data;
  for (intnat i = 0; i < series->dim[0]; i++) {
    int bin = level[i] % 200;
    Store_field(bins, (mlsize_t)bin, Val_long(Long_val(Field(bins, bin)) + 1));
  }
  CAMLreturn(bins);
}
