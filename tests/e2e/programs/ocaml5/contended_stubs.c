#include <caml/mlvalues.h>

value contended_starts_a_line(value atomic) {
  return Val_bool((uintptr_t)Hp_val(atomic) % Cache_line_bsize == 0 &&
                  Bhsize_wosize(Wosize_val(atomic)) == Cache_line_bsize);
}
