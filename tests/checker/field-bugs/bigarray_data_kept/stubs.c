/* A bigarray's data never moves, so a stub keeps a pointer to it. Nothing keeps its owner alive. */
#include <caml/alloc.h>
#include <caml/bigarray.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static struct {
  const unsigned char *data;
  intnat count;
  value owner;
} voice;

NOINLINE value queue_samples(value samples) {
  voice.data = Caml_ba_data_val(samples);
  voice.count = Caml_ba_array_val(samples)->dim[0];
#ifdef FIXED
  voice.owner = samples;
  caml_register_generational_global_root(&voice.owner);
#endif
  return Val_unit;
}

NOINLINE value mix_queued_samples(value unit) {
  (void)unit;
  long level = 0;
  for (intnat i = 1024; i < voice.count; i++)
    level += voice.data[i];
  return Val_long(level);
}
