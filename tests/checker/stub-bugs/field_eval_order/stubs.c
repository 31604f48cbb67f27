#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static NOINLINE value trace_list(long n) {
  CAMLparam0();
  CAMLlocal2(list, cell);
  list = Val_emptylist;
  while (n-- > 0) {
    cell = caml_alloc_small(2, 0);
    Field(cell, 0) = Val_long(n);
    Field(cell, 1) = list;
    list = cell;
  }
  CAMLreturn(list);
}

NOINLINE value build_status_reply(value code) {
  CAMLparam1(code);
  CAMLlocal2(reply, trace);
  long depth = 40 + Long_val(code) % 13;
  reply = caml_alloc_tuple(2);
  Store_field(reply, 0, code);
#ifdef FIXED
  trace = trace_list(depth);
  Store_field(reply, 1, trace);
#else
  /* BUG: gcc takes the field's address first; the call then moves reply. */
  Field(reply, 1) = trace_list(depth);
#endif
  CAMLreturn(reply);
}
