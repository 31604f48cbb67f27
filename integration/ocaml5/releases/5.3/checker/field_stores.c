#include "integration/ocaml5/releases/5.3/checker/field_stores.h"

#include "integration/common/checker/stubs/watch.h"
#include "integration/common/checker/wrap.h"

DECLARE_REAL(caml_atomic_cas_field);

int caml_atomic_cas_field(value block, intnat index, value expected, value content) {
  ta_watch_settle();
  return REAL(caml_atomic_cas_field)(block, index, expected, content);
}
