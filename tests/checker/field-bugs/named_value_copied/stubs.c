/* The pointer from caml_named_value may be kept, but the stub keeps the value behind it. */
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

#ifdef FIXED
static const value *formatter;
#define Formatter (*formatter)
#else
static value formatter;
#define Formatter formatter
#endif

NOINLINE value find_formatter(value unit) {
  (void)unit;
#ifdef FIXED
  formatter = caml_named_value("formatter");
#else
  formatter = *caml_named_value("formatter");
#endif
  return Val_unit;
}

NOINLINE value format_reading(value reading) {
  return caml_callback(Formatter, reading);
}
