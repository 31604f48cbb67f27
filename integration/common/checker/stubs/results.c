#include "integration/common/checker/stubs/results.h"

#include "checker/finding.h"
#include "checker/image.h"
#include "checker/memcheck.h"
#include "checker/stacks.h"
#include "integration/common/arch/flow.h"
#include "integration/common/arch/machine.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stale.h"
#include "integration/common/checker/values.h"
#include "integration/common/checker/young/blocks.h"
#include "integration/common/family.h"

#include <inttypes.h>
#include <stdatomic.h>

enum { REMEMBERED = 1024, NEAR_BYTES = 8 << 10, LEAST_ADDRESS = 1 << 16 };
enum use { UNKNOWN_USE, AS_VALUE, AS_INTEGER, USES = 4 };

/* An external with an unboxed int64 or nativeint for a result has a second stub, for bytecode,
 * which boxes it. That is normally in the same source file. */
static bool is_near_boxing(uintptr_t stub) {
  if (!ta_image_is_executable(stub))
    return true;
  for (uintptr_t pc = stub - NEAR_BYTES; pc < stub + NEAR_BYTES; pc++) {
    if (ta_is_runtime_code(pc) || !ta_image_is_executable(pc - TA_CALL_BYTES) ||
        !ta_image_is_executable(pc))
      continue;
    const uintptr_t target = ta_transfer_target(pc);
    if ((target == (uintptr_t)caml_copy_int64 || target == (uintptr_t)caml_copy_nativeint) &&
        !ta_is_ocaml_code(pc))
      return true;
  }
  return false;
}

TA_COLD static enum use find_use(uintptr_t stub, uintptr_t caller) {
  const struct ta_result_use use = ta_flow_of_result(caller);
  if (use.as_integer && (use.as_value || !is_near_boxing(stub)))
    return AS_INTEGER;
  return use.as_value ? AS_VALUE : UNKNOWN_USE;
}

/* Each entry is a caller times USES, plus its use. */
static atomic_uintptr_t *known_use(const struct ta_stub_call *call) {
  static atomic_uintptr_t uses[REMEMBERED];
  return &uses[ta_hash_step(0, call->caller) % REMEMBERED];
}

static enum use use_of_result(const struct ta_stub_call *call) {
  if (!ta_is_native())
    return AS_VALUE;
  uintptr_t entry = *known_use(call);
  if (entry / USES != call->caller)
    *known_use(call) = entry = call->caller * USES + find_use(call->function, call->caller);
  return (enum use)(entry % USES);
}

/* OCaml 4 lets a stub return a C pointer, and so a null one. A stub that has returned an integer
 * too is of another sort. For each of some stubs, this has the latest result that was 0 or odd. */
static bool returns_null_and_integers(uintptr_t stub, ta_word result) {
  static atomic_uintptr_t latest[REMEMBERED];
  atomic_uintptr_t *known = &latest[ta_hash_step(0, stub) % REMEMBERED];
  const uintptr_t now = stub << 1 | (result & 1);
  const uintptr_t before = atomic_load_explicit(known, memory_order_relaxed);
  atomic_store_explicit(known, now, memory_order_relaxed);
  return (before ^ now) == 1;
}

TA_COLD static void report(const struct ta_stub_call *call, ta_word *result, enum ta_flaw flaw) {
  if (flaw == TA_STALE) {
    ta_report_stale(*result, call->function, "was returned");
    return;
  }
  /* No value that we could make up would do for a block of an unknown type. */
  (flaw == TA_C_STRING ? ta_found : ta_found_survivable)(
      (struct ta_finding){.fault = flaw == TA_C_POINTER ? TA_NAKED_POINTER : TA_BAD_RESULT,
                          .address = flaw == TA_MID_BLOCK ? (const void *)*result : NULL,
                          .culprit = call->function},
      "the stub returned %#" PRIxPTR ", which is %s", *result, ta_flaw_wording(flaw));
  /* Under --keep-going the heap must stay sound, so the caller gets what was probably meant. */
  if (!ta_is_suppressed(call->function))
    *result = (ta_word)(flaw == TA_NUMBER ? Val_long(*result) : Val_unit);
}

/* A whole test may take a system call, so most calls get one only if the result is no address. */
static enum ta_flaw flaw_of_result(const struct ta_stub_call *call, ta_word result) {
  const bool due =
      call->watched || result < LEAST_ADDRESS || (TA_FORBIDS_NAKED_POINTERS && !ta_is_native());
  if (!due || (ta_is_native() && *known_use(call) == call->caller * USES + UNKNOWN_USE))
    return ta_is_stale(result) ? TA_STALE : TA_NO_FLAW;
  return ta_flaw_of(result);
}

static void check_even(const struct ta_stub_call *call, ta_word *result) {
  const enum ta_flaw flaw = flaw_of_result(call, *result);
  if (flaw == TA_NO_FLAW) {
    ta_young_check_result(*result);
    return;
  }
  const enum use use = use_of_result(call);
  if (use == UNKNOWN_USE) {
    ta_checker.stale_result = *result;
    ta_checker.stale_result_of = call->function;
  } else if (flaw != TA_NULL || TA_FORBIDS_NAKED_POINTERS ||
             ta_checker.options.naked_pointers != 0 || use == AS_INTEGER ||
             returns_null_and_integers(call->function, *result)) {
    report(call, result, flaw);
  }
}

/* A string literal may start at an odd address, and then looks like an integer. It is told from
 * one by the text that is there, and by the caller's reading through it. */
TA_COLD static bool is_odd_literal(const struct ta_stub_call *call, ta_word result) {
  const char first = *(const char *)result;
  return first >= ' ' && first <= '~' && ta_flow_takes_for_block(call->caller);
}

void ta_result_check(const struct ta_stub_call *call, ta_word *result) {
  if (Is_block(*result))
    check_even(call, result);
  else if (call->early && ta_is_native() && ta_image_holds(*result) &&
           is_odd_literal(call, *result))
    report(call, result, TA_C_STRING);
  else if (!TA_FORBIDS_NAKED_POINTERS && call->watched &&
           returns_null_and_integers(call->function, *result) && use_of_result(call) != UNKNOWN_USE)
    report(call, &(ta_word){0}, TA_NULL);
}
