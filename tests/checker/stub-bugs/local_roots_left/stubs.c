#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value find_first_space(value text) {
  CAMLparam1(text);
  for (size_t i = 0; i < caml_string_length(text); i++) {
    if (Byte(text, i) == ' ') {
#ifdef FIXED
      CAMLreturn(Val_long(i));
#else
      return Val_long(i); /* BUG: the list of local roots now leads into a dead frame */
#endif
    }
  }
  CAMLreturn(Val_long(-1));
}
