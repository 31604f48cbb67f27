/* A closure is given to a C library as its context pointer. OCaml keeps it alive, but it moves. */
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static struct {
  void (*on_row)(void *context, long row);
  void *context;
} engine;

static NOINLINE void engine_subscribe(void (*on_row)(void *, long), void *context) {
  engine.on_row = on_row;
  engine.context = context;
}

static NOINLINE void forward_row(void *context, long row) {
#ifdef FIXED
  caml_callback(*(value *)context, Val_long(row));
#else
  caml_callback((value)context, Val_long(row));
#endif
}

NOINLINE value set_row_handler(value handler) {
#ifdef FIXED
  static value root;
  root = handler;
  caml_register_generational_global_root(&root);
  engine_subscribe(forward_row, &root);
#else
  engine_subscribe(forward_row, (void *)handler);
#endif
  return Val_unit;
}

NOINLINE value run_query(value rows) {
  for (long row = 0; row < Long_val(rows); row++)
    engine.on_row(engine.context, row);
  return Val_unit;
}
