#include <caml/callback.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

NOINLINE value count_matching_letters(value text, value test) {
  CAMLparam2(text, test);
  const char *letters = String_val(text);
  long count = 0;
  for (size_t i = 0; i < caml_string_length(text); i++) {
    count += Bool_val(caml_callback(test, Val_int(letters[i])));
#ifdef FIXED
    letters = String_val(text);
#endif /* BUG otherwise: the callback may move text */
  }
  CAMLreturn(Val_long(count));
}
