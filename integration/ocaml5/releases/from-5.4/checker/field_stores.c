#include "integration/ocaml5/releases/from-5.4/checker/field_stores.h"

#include "integration/common/checker/stubs/watch.h"
#include "integration/common/checker/wrap.h"

DECLARE_REAL(caml_atomic_exchange_field);
DECLARE_REAL(caml_atomic_cas_field);

value caml_atomic_exchange_field(value block, value index, value content) {
  ta_watch_settle();
  return REAL(caml_atomic_exchange_field)(block, index, content);
}

value caml_atomic_cas_field(value block, value index, value expected, value content) {
  ta_watch_settle();
  return REAL(caml_atomic_cas_field)(block, index, expected, content);
}
