#include "integration/common/checker/stubs/callbacks.h"

#include "integration/common/checker/stubs/stress.h"
#include "integration/common/checker/stubs/watch.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/family.h"

#include <string.h>

DECLARE_REAL(caml_callback_exn);
DECLARE_REAL(caml_callback2_exn);
DECLARE_REAL(caml_callback3_exn);
DECLARE_REAL(caml_callbackN_exn);

/* The closure and arguments must be roots while --stress collects. The caller may have
 * registered its array already, and a root that is registered twice breaks compaction. So we
 * register a copy, and pass that to the callback. */
value ta_callback(struct ta_entry entry, value closure, int count, const value *arguments) {
  value copy[1 + (count > 0 ? count : 0)];
  copy[0] = closure;
  memcpy(copy + 1, arguments, sizeof copy - sizeof closure);
  ta_may_collect(entry, copy, sizeof copy / sizeof *copy);
  ta_watch_settle();
  switch (count) {
  case 1:
    return REAL(caml_callback_exn)(copy[0], copy[1]);
  case 2:
    return REAL(caml_callback2_exn)(copy[0], copy[1], copy[2]);
  case 3:
    return REAL(caml_callback3_exn)(copy[0], copy[1], copy[2], copy[3]);
  default:
    return REAL(caml_callbackN_exn)(copy[0], count, copy + 1);
  }
}

static value or_raise(value result) {
  if (Is_exception_result(result))
    caml_raise(Extract_exception(result));
  return result;
}

value caml_callback_exn(value closure, value a) {
  return ta_callback(TA_ENTRY(), closure, 1, &a);
}

value caml_callback2_exn(value closure, value a, value b) {
  return ta_callback(TA_ENTRY(), closure, 2, (value[]){a, b});
}

value caml_callback3_exn(value closure, value a, value b, value c) {
  return ta_callback(TA_ENTRY(), closure, 3, (value[]){a, b, c});
}

value caml_callbackN_exn(value closure, int count, value arguments[]) {
  return ta_callback(TA_ENTRY(), closure, count, arguments);
}

value caml_callback(value closure, value a) {
  return or_raise(ta_callback(TA_ENTRY(), closure, 1, &a));
}

value caml_callback2(value closure, value a, value b) {
  return or_raise(ta_callback(TA_ENTRY(), closure, 2, (value[]){a, b}));
}

value caml_callback3(value closure, value a, value b, value c) {
  return or_raise(ta_callback(TA_ENTRY(), closure, 3, (value[]){a, b, c}));
}

value caml_callbackN(value closure, int count, value arguments[]) {
  return or_raise(ta_callback(TA_ENTRY(), closure, count, arguments));
}
