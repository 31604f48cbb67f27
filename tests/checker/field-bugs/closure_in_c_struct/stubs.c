/* A closure is stored without a root, just after an allocation at which --stress promotes it. */
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

struct watcher {
  int file;
  value handler;
};
#define Watcher_val(v) (*(struct watcher **)Data_abstract_val(v))

NOINLINE value make_watcher(value handler) {
  CAMLparam1(handler);
  CAMLlocal1(handle);
  handle = caml_alloc(1, Abstract_tag);
  struct watcher *watcher = Watcher_val(handle) = calloc(1, sizeof *watcher);
  watcher->handler = handler;
#ifdef FIXED
  caml_register_generational_global_root(&watcher->handler);
#endif
  CAMLreturn(handle);
}

NOINLINE value fire_watcher(value handle, value event) {
  return caml_callback(Watcher_val(handle)->handler, event);
}
