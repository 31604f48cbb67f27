#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static value title = Val_unit;

NOINLINE value set_current_title(value text) {
#ifdef FIXED
  if (title == Val_unit)
    caml_register_global_root(&title);
  title = text;
#else
  caml_modify(&title, text); /* BUG: this makes it a root for one minor collection only */
#endif
  return Val_unit;
}

value current_title(value unit) {
  (void)unit;
  return title;
}
