/* A struct is freed while a global root in it is still registered. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static struct timer {
  long deadline[4];
  value action;
} * timer;

NOINLINE value start_timer(value action) {
  timer = caml_stat_alloc(sizeof *timer);
  timer->action = action;
  caml_register_global_root(&timer->action);
  return Val_unit;
}

NOINLINE value cancel_timer(value unit) {
#ifdef FIXED
  caml_remove_global_root(&timer->action);
#endif
  caml_stat_free(timer);
  return unit;
}
