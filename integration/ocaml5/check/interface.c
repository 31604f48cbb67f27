/* The functions that OCaml 5 adds to the C interface. */
#include "integration/check/stubs/stubs.h"

TA_SHARED value caml_atomic_exchange(value atomic, value content);
TA_SHARED value caml_atomic_cas(value atomic, value expected, value content);
TA_SHARED value caml_uniform_array_fill(value array, value offset, value length, value content);
DECLARE_REAL(caml_atomic_exchange);
DECLARE_REAL(caml_atomic_cas);
DECLARE_REAL(caml_atomic_cas_field);
DECLARE_REAL(caml_uniform_array_fill);
DECLARE_REAL(caml_process_pending_actions_res);
DECLARE_REAL(caml_alloc_1);
DECLARE_REAL(caml_alloc_2);
DECLARE_REAL(caml_alloc_3);
DECLARE_REAL(caml_alloc_4);

static caml_result decode(value result) {
  return Is_exception_result(result) ? Result_exception(Extract_exception(result))
                                     : Result_value(result);
}

caml_result caml_callback_res(value closure, value a) {
  return decode(ta_callback(TA_ENTRY(), closure, 1, &a));
}

caml_result caml_callback2_res(value closure, value a, value b) {
  return decode(ta_callback(TA_ENTRY(), closure, 2, (value[]){a, b}));
}

caml_result caml_callback3_res(value closure, value a, value b, value c) {
  return decode(ta_callback(TA_ENTRY(), closure, 3, (value[]){a, b, c}));
}

caml_result caml_callbackN_res(value closure, int count, value arguments[]) {
  return decode(ta_callback(TA_ENTRY(), closure, count, arguments));
}

caml_result caml_process_pending_actions_res(void) {
  ta_may_collect(TA_ENTRY(), NULL, 0);
  return REAL(caml_process_pending_actions_res)();
}

value caml_alloc_1(tag_t tag, value a) {
  ta_may_collect(TA_ENTRY(), &a, 1);
  return REAL(caml_alloc_1)(tag, a);
}

value caml_alloc_2(tag_t tag, value a, value b) {
  value fields[] = {a, b};
  ta_may_collect(TA_ENTRY(), fields, 2);
  return REAL(caml_alloc_2)(tag, fields[0], fields[1]);
}

value caml_alloc_3(tag_t tag, value a, value b, value c) {
  value fields[] = {a, b, c};
  ta_may_collect(TA_ENTRY(), fields, 3);
  return REAL(caml_alloc_3)(tag, fields[0], fields[1], fields[2]);
}

value caml_alloc_4(tag_t tag, value a, value b, value c, value d) {
  value fields[] = {a, b, c, d};
  ta_may_collect(TA_ENTRY(), fields, 4);
  return REAL(caml_alloc_4)(tag, fields[0], fields[1], fields[2], fields[3]);
}

/* The rest have a copy of the barrier inside them, so the watch would not see their stores. */

value caml_atomic_exchange(value atomic, value content) {
  ta_barrier_settle();
  return REAL(caml_atomic_exchange)(atomic, content);
}

value caml_atomic_cas(value atomic, value expected, value content) {
  ta_barrier_settle();
  return REAL(caml_atomic_cas)(atomic, expected, content);
}

int caml_atomic_cas_field(value block, intnat index, value expected, value content) {
  ta_barrier_settle();
  return REAL(caml_atomic_cas_field)(block, index, expected, content);
}

value caml_uniform_array_fill(value array, value offset, value length, value content) {
  ta_barrier_settle();
  return REAL(caml_uniform_array_fill)(array, offset, length, content);
}
