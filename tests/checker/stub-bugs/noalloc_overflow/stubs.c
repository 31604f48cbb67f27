#include <caml/mlvalues.h>
#include <string.h>

value blank_line(value line) {
#ifdef FIXED
  memset(Bytes_val(line), ' ', caml_string_length(line));
#else
  memset(Bytes_val(line), ' ', caml_string_length(line) + 16); /* BUG: past the end */
#endif
  return Val_unit;
}
