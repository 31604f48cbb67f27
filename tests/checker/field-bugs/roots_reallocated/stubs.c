/* The roots are in an array that realloc moves, so the collector has their old addresses. */
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

static value *listeners;
static size_t count, capacity;

NOINLINE value add_listener(value listener) {
  if (count == capacity) {
    capacity = 2 * capacity + 4;
#ifdef FIXED
    for (size_t i = 0; i < count; i++)
      caml_remove_global_root(&listeners[i]);
#endif
    listeners = realloc(listeners, capacity * sizeof *listeners);
#ifdef FIXED
    for (size_t i = 0; i < count; i++)
      caml_register_global_root(&listeners[i]);
#endif
  }
  listeners[count] = listener;
  caml_register_global_root(&listeners[count++]);
  return Val_unit;
}

NOINLINE value notify_listeners(value event) {
  long sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += Long_val(caml_callback(listeners[i], event));
  return Val_long(sum);
}
