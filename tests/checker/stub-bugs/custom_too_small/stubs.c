#include <caml/alloc.h>
#include <caml/custom.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

struct stream {
  long seed, position, limit, flags;
};
#define Stream_val(v) ((struct stream *)Data_custom_val(v))

static struct custom_operations stream_ops = {.identifier = "corpus.stream"};

NOINLINE value create_stream_state(value seed) {
  CAMLparam1(seed);
  CAMLlocal1(block);
  struct stream *s;
#ifdef FIXED
  block = caml_alloc_custom(&stream_ops, sizeof *s, 0, 1);
#else
  /* NOLINTNEXTLINE(bugprone-sizeof-expression) */
  block = caml_alloc_custom(&stream_ops, sizeof s, 0, 1); /* BUG: size of the pointer */
#endif
  s = Stream_val(block);
  s->seed = Long_val(seed);
  s->position = 0;
  s->limit = 4096;
  s->flags = 1;
  CAMLreturn(block);
}

value stream_seed(value block) {
  return Val_long(Stream_val(block)->seed);
}
