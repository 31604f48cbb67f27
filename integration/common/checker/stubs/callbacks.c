#include "integration/common/checker/stubs/callbacks.h"

#include "checker/history.h"
#include "integration/common/checker/stale.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/exits.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/stubs/roots.h"
#include "integration/common/checker/stubs/sightings.h"
#include "integration/common/checker/stubs/stress.h"
#include "integration/common/checker/stubs/watch.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/family.h"

#include <string.h>

DECLARE_REAL(caml_callback_exn);
DECLARE_REAL(caml_callback2_exn);
DECLARE_REAL(caml_callback3_exn);
DECLARE_REAL(caml_callbackN_exn);
DECLARE_REAL(caml_named_value);

static value call(int count, value *values) {
  switch (count) {
  case 1:
    return REAL(caml_callback_exn)(values[0], values[1]);
  case 2:
    return REAL(caml_callback2_exn)(values[0], values[1], values[2]);
  case 3:
    return REAL(caml_callback3_exn)(values[0], values[1], values[2], values[3]);
  default:
    return REAL(caml_callbackN_exn)(values[0], count, values + 1);
  }
}

/* The closure and arguments must be roots while --stress collects. The caller may have
 * registered its array already, and a root that is registered twice breaks compaction. So we
 * register a copy, and pass that to the callback. */
value ta_callback(struct ta_entry entry, value closure, int count, const value *arguments) {
  value copy[1 + (count > 0 ? count : 0)];
  copy[0] = closure;
  memcpy(copy + 1, arguments, sizeof copy - sizeof closure);
  const bool watched =
      ta_is_outside_caller(entry.caller) && ta_calls_are_watched() && ta_lock_is_held();
  for (size_t i = 0; watched && i < sizeof copy / sizeof *copy; i++)
    if (Is_block(copy[i]) && ta_is_stale((ta_word)copy[i]))
      ta_report_stale((ta_word)copy[i], 0, i == 0 ? "was called" : "was passed to a callback");
  ta_may_collect(entry, copy, sizeof copy / sizeof *copy);
  ta_watch_settle();
  const struct ta_callback_mark mark = {&mark, ta_open_callback};
  ta_open_callback = &mark;
  const uint32_t collection = watched ? ta_history_latest() : 0;
  const value result = call(count, copy);
  ta_open_callback = mark.outer;
  if (watched && (Is_block(result) || ta_history_latest() != collection))
    ta_roots_sight(result);
  return result;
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

/* A stub may keep the pointer, but not the value behind it. */
const value *caml_named_value(const char *name) {
  const value *const place = REAL(caml_named_value)(name);
  const struct ta_stub_call *call = place != NULL && ta_lock_is_held() ? ta_stub_current() : NULL;
  if (call != NULL)
    ta_sightings_add(call->sightings, (ta_word)*place, true);
  return place;
}
