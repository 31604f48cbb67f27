#include "integration/ocaml5/checker/interface.h"

#include "integration/common/checker/stubs/callbacks.h"
#include "integration/common/checker/stubs/exits.h"
#include "integration/common/checker/stubs/stress.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/checker/young/inline.h"

DECLARE_REAL(caml_process_pending_actions_res);
DECLARE_REAL(caml_alloc_small);
extern TA_SHARED _Noreturn void REAL(caml_raise_stack_overflow)(void);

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
  const caml_result result = REAL(caml_process_pending_actions_res)();
  ta_inline_resume();
  return result;
}

/* A callback raises this before it has a handler in place, so it never returns to its mark. */
void caml_raise_stack_overflow(void) {
  ta_open_callback = NULL;
  REAL(caml_raise_stack_overflow)();
}

/* Either call may collect, so the fields are roots during both. */
static value allocate_filled(struct ta_entry entry, tag_t tag, size_t wosize, value *fields) {
  ta_may_collect(entry, fields, wosize);
  CAMLparam0();
  CAMLxparamN(fields, (intnat)wosize);
  const value block = REAL(caml_alloc_small)(wosize, tag);
  memcpy((void *)block, fields, Bsize_wsize(wosize));
  CAMLreturn(block);
}

value caml_alloc_1(tag_t tag, value a) {
  return allocate_filled(TA_ENTRY(), tag, 1, (value[]){a});
}

value caml_alloc_2(tag_t tag, value a, value b) {
  return allocate_filled(TA_ENTRY(), tag, 2, (value[]){a, b});
}

value caml_alloc_3(tag_t tag, value a, value b, value c) {
  return allocate_filled(TA_ENTRY(), tag, 3, (value[]){a, b, c});
}

value caml_alloc_4(tag_t tag, value a, value b, value c, value d) {
  return allocate_filled(TA_ENTRY(), tag, 4, (value[]){a, b, c, d});
}

value caml_alloc_5(tag_t tag, value a, value b, value c, value d, value e) {
  return allocate_filled(TA_ENTRY(), tag, 5, (value[]){a, b, c, d, e});
}

value caml_alloc_6(tag_t tag, value a, value b, value c, value d, value e, value f) {
  return allocate_filled(TA_ENTRY(), tag, 6, (value[]){a, b, c, d, e, f});
}

value caml_alloc_7(tag_t tag, value a, value b, value c, value d, value e, value f, value g) {
  return allocate_filled(TA_ENTRY(), tag, 7, (value[]){a, b, c, d, e, f, g});
}

value caml_alloc_8(tag_t tag, value a, value b, value c, value d, value e, value f, value g,
                   value h) {
  return allocate_filled(TA_ENTRY(), tag, 8, (value[]){a, b, c, d, e, f, g, h});
}

value caml_alloc_9(tag_t tag, value a, value b, value c, value d, value e, value f, value g,
                   value h, value i) {
  return allocate_filled(TA_ENTRY(), tag, 9, (value[]){a, b, c, d, e, f, g, h, i});
}
