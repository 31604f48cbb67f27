#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/signals.h>
#include <signal.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

static int interrupt;

value interrupt_next_call(value unit) {
  (void)unit;
  interrupt = 1;
  return Val_unit;
}

NOINLINE value checksum_without_lock(value data, value offset) {
  CAMLparam2(data, offset);
  size_t n = caml_string_length(data) - (size_t)Long_val(offset);
  unsigned long sum = 0;
#ifdef FIXED
  char *p = caml_stat_alloc(n);
  memcpy(p, String_val(data) + Long_val(offset), n);
#else
  const char *p = String_val(data) + Long_val(offset); /* BUG: points into the heap */
#endif
  if (interrupt) {
    interrupt = 0;
    raise(SIGUSR1);
  }
  caml_enter_blocking_section();
  for (size_t i = 0; i < n; i++)
    sum = (sum * 31 + (unsigned char)p[i]) % 65521;
  caml_leave_blocking_section();
#ifdef FIXED
  caml_stat_free(p);
#endif
  CAMLreturn(Val_long(sum));
}
