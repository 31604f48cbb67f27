/* One stub fills a static table with new strings, and another returns them much later. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

static value names[3];

NOINLINE value intern_level_names(value unit) {
  static const char *const texts[] = {"debug", "warning", "error"};
  for (size_t i = 0; i < 3; i++) {
    names[i] = caml_copy_string(texts[i]);
#ifdef FIXED
    caml_register_global_root(&names[i]);
#endif
  }
  return unit;
}

NOINLINE value name_of_level(value level) {
  return names[Long_val(level)];
}
