/* CAMLlocal is inside a loop, so each turn registers the same variable again, and the list of
   local roots becomes a ring. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value list_ports(value count) {
  CAMLparam1(count);
  CAMLlocal1(ports);
#ifdef FIXED
  CAMLlocal1(name);
#endif
  ports = caml_alloc((mlsize_t)Long_val(count), 0);
  for (long i = 0; i < Long_val(count); i++) {
#ifndef FIXED
    CAMLlocal1(name);
#endif
    char text[32];
    snprintf(text, sizeof text, "tty%ld", i);
    name = caml_copy_string(text);
    Store_field(ports, (mlsize_t)i, name);
  }
  CAMLreturn(ports);
}
