/* Callbacks from C to OCaml: each is checked, and is a place for --stress. */
#include "integration/ocaml4/check/code.h"
#include "integration/ocaml4/check/stubs/stubs.h"

DECLARE_REAL(caml_callback_exn);
DECLARE_REAL(caml_callback2_exn);
DECLARE_REAL(caml_callback3_exn);
DECLARE_REAL(caml_callbackN_exn);

/* The runtime's own callbacks, for signals and finalisers, are no place for --stress. */
static void prepare(const char *name, uintptr_t caller, value *closure, int count,
                    value *arguments) {
  if (ta_calls_enter_runtime(name, caller) &&
      (!ta_is_runtime_code(caller) || caller + 1 == (uintptr_t)ta_stub_return)) {
    CAMLparam0();
    CAMLxparamN(closure, 1);
    CAMLxparamN(arguments, count);
    ta_stress(ta_code_site(name, caller));
    CAMLdrop;
  }
  ta_barrier_settle();
}

static value call(const char *name, uintptr_t caller, value closure, int count, value *arguments) {
  prepare(name, caller, &closure, count, arguments);
  switch (count) {
  case 1:
    return REAL(caml_callback_exn)(closure, arguments[0]);
  case 2:
    return REAL(caml_callback2_exn)(closure, arguments[0], arguments[1]);
  case 3:
    return REAL(caml_callback3_exn)(closure, arguments[0], arguments[1], arguments[2]);
  default:
    return REAL(caml_callbackN_exn)(closure, count, arguments);
  }
}

value caml_callback_exn(value closure, value a) {
  return call(__func__, TA_CALLER(), closure, 1, (value[]){a});
}

value caml_callback2_exn(value closure, value a, value b) {
  return call(__func__, TA_CALLER(), closure, 2, (value[]){a, b});
}

value caml_callback3_exn(value closure, value a, value b, value c) {
  return call(__func__, TA_CALLER(), closure, 3, (value[]){a, b, c});
}

/* The caller may have registered its array already, and a root registered twice breaks compaction.
 * So --stress works on a copy, and the callback gets that. */
static value call_with_copy(const char *name, uintptr_t caller, value closure, int count,
                            const value *arguments) {
  value copy[count > 0 ? count : 1];
  memcpy(copy, arguments, (size_t)count * sizeof *copy);
  return call(name, caller, closure, count, copy);
}

value caml_callbackN_exn(value closure, int count, value arguments[]) {
  return call_with_copy(__func__, TA_CALLER(), closure, count, arguments);
}

value caml_callback(value closure, value a) {
  return caml_raise_if_exception(call(__func__, TA_CALLER(), closure, 1, (value[]){a}));
}

value caml_callback2(value closure, value a, value b) {
  return caml_raise_if_exception(call(__func__, TA_CALLER(), closure, 2, (value[]){a, b}));
}

value caml_callback3(value closure, value a, value b, value c) {
  return caml_raise_if_exception(call(__func__, TA_CALLER(), closure, 3, (value[]){a, b, c}));
}

value caml_callbackN(value closure, int count, value arguments[]) {
  return caml_raise_if_exception(call_with_copy(__func__, TA_CALLER(), closure, count, arguments));
}
