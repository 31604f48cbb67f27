#include "integration/ocaml5/checker/stores.h"

#include "integration/common/checker/stubs/watch.h"
#include "integration/common/checker/wrap.h"

DECLARE_REAL(caml_atomic_exchange);
DECLARE_REAL(caml_atomic_cas);
DECLARE_REAL(caml_uniform_array_fill);

value caml_atomic_exchange(value atomic, value content) {
  ta_watch_settle();
  return REAL(caml_atomic_exchange)(atomic, content);
}

value caml_atomic_cas(value atomic, value expected, value content) {
  ta_watch_settle();
  return REAL(caml_atomic_cas)(atomic, expected, content);
}

value caml_uniform_array_fill(value array, value offset, value length, value content) {
  ta_watch_settle();
  return REAL(caml_uniform_array_fill)(array, offset, length, content);
}
