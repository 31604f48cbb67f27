#include "integration/common/checker/stubs/recent.h"

#include "integration/common/arch/machine.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/family.h"

#include <stdatomic.h>
#include <string.h>

enum { RECENT_CALLS = 1024 };

/* A ring with no lock. An entry may be read while another domain writes it, which at worst
 * blames the wrong stub. */
static struct recent_call {
  uintptr_t function;
  ta_word arguments[TA_ARGUMENT_REGISTERS];
  ta_word result;
  bool cleared;
} calls[RECENT_CALLS];
static atomic_uint_fast64_t count;

void ta_recent_add(struct ta_stub_call *call) {
  call->number = count++;
  struct recent_call *recent = &calls[call->number % RECENT_CALLS];
  *recent = (struct recent_call){.function = call->function, .result = Val_unit};
  memcpy(recent->arguments, call->arguments, sizeof recent->arguments);
}

void ta_recent_end(const struct ta_stub_call *call, ta_word result, bool cleared) {
  if (count - call->number > RECENT_CALLS)
    return;
  calls[call->number % RECENT_CALLS].result = result;
  calls[call->number % RECENT_CALLS].cleared = cleared;
}

/* The call that started `age` calls ago, where the latest has age 1; or NULL if it is forgotten. */
static const struct recent_call *of_age(uint64_t age) {
  const uint64_t latest = count;
  return age <= latest && age <= RECENT_CALLS ? &calls[(latest - age) % RECENT_CALLS] : NULL;
}

static bool is_among(const ta_word *arguments, ta_word word) {
  for (size_t i = 0; i < TA_ARGUMENT_REGISTERS; i++)
    if (arguments[i] == word)
      return true;
  return false;
}

uintptr_t ta_recent_given(ta_word one, ta_word other, bool even_cleared) {
  const struct recent_call *call = NULL;
  for (uint64_t age = 1; (call = of_age(age)) != NULL; age++)
    if ((even_cleared || !call->cleared) && is_among(call->arguments, one) &&
        is_among(call->arguments, other))
      return call->function;
  return 0;
}

uintptr_t ta_recent_returned(ta_word word) {
  const struct recent_call *call = NULL;
  for (uint64_t age = 1; (call = of_age(age)) != NULL; age++)
    if (call->result == word)
      return call->function;
  return 0;
}

struct ta_trace ta_recent_stubs(size_t most) {
  struct ta_trace stubs = {0};
  const struct recent_call *call = NULL;
  for (uint64_t age = 1; stubs.count < most && (call = of_age(age)) != NULL; age++) {
    size_t i = 0;
    while (i < stubs.count && stubs.pcs[i] != call->function)
      i++;
    if (i == stubs.count)
      ta_trace_add(&stubs, call->function);
  }
  return stubs;
}
