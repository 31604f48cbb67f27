/* A list is built from nested calls of correct helpers, so each head is in no root while its tail
   is made. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static NOINLINE value cons(value head, value tail) {
  CAMLparam2(head, tail);
  const value cell = caml_alloc_small(2, 0);
  Field(cell, 0) = head;
  Field(cell, 1) = tail;
  CAMLreturn(cell);
}

static NOINLINE value entry(const char *path, double share) {
  CAMLparam0();
  CAMLlocal2(name, number);
  name = caml_copy_string(path);
  number = caml_copy_double(share);
  CAMLreturn(cons(name, number));
}

NOINLINE value list_mount_points(value unit) {
  CAMLparam1(unit);
#ifdef FIXED
  CAMLlocal2(head, tail);
  tail = cons(entry("/home", 0.7), Val_emptylist);
  head = entry("/", 0.4);
  CAMLreturn(cons(head, tail));
#else
  CAMLreturn(cons(entry("/", 0.4), cons(entry("/home", 0.7), Val_emptylist)));
#endif
}
