/* The primitives of host.ml. */
#include "fuzz/program/host.h"

#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

struct host host;

_Noreturn void host_fault(const char *message) {
  fprintf(stderr, "FAULT: %s\n", message);
  abort();
}

value host_input(value unit) {
  (void)unit;
  return caml_alloc_initialized_string(host.input_bytes, (const char *)host.input);
}

value host_show(value text) {
  if (host.shows_steps)
    puts(String_val(text));
  return Val_unit;
}

value host_fail(value message) {
  host_fault(String_val(message));
}

value host_yield(value unit) {
  sched_yield();
  return unit;
}

value host_major_block(value tag, value wosize) {
  const value block = caml_alloc_shr((mlsize_t)Long_val(wosize), (tag_t)Long_val(tag));
  for (intnat i = 0; i < Long_val(wosize); i++)
    caml_initialize(&Field(block, i), Val_unit);
  return caml_check_urgent_gc(block);
}
