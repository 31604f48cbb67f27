#include "integration/common/checker/stubs/watch.h"

#include "checker/finding.h"
#include "checker/memcheck.h"
#include "integration/common/arch/machine.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/neighbours.h"
#include "integration/common/checker/stubs/recent.h"
#include "integration/common/family.h"

#include <stdatomic.h>
#include <string.h>

enum { COPIED_WORDS = 4096, RECENT_DROPS = 1024 };

/* The old arguments as they were when the stub started, updated by each store through the
 * barrier. */
static struct copy {
  const ta_word *block;
  size_t words;
  ta_word was[COPIED_WORDS];
} copies[TA_ARGUMENT_REGISTERS];
static atomic_size_t copy_count;
static const struct ta_stub_call *_Atomic watched;

static struct drop {
  const ta_word *block;
  uintptr_t function;
} drops[RECENT_DROPS];
static uint64_t drop_count;

static const struct ta_stub_call *end_watch(size_t *count) {
  const struct ta_stub_call *call = watched == NULL ? NULL : atomic_exchange(&watched, NULL);
  *count = call == NULL ? 0 : atomic_exchange(&copy_count, 0);
  return call;
}

void ta_watch_start(const struct ta_stub_call *call) {
  end_watch(&(size_t){0});
  if (call == NULL)
    return;
  watched = call;
  ta_neighbours_note(call);
  for (size_t i = 0; i < TA_ARGUMENT_REGISTERS; i++) {
    const ta_word *block = ta_major_block_of_value(call->arguments[i]);
    if (block == NULL || !ta_major_is_scanned(block))
      continue;
    struct copy *copy = &copies[copy_count++];
    copy->block = block;
    copy->words = ta_words(*block) < COPIED_WORDS ? ta_words(*block) : COPIED_WORDS;
    memcpy(copy->was, block, Bsize_wsize(copy->words));
  }
}

void ta_watch_saw_store(const ta_word *field, ta_word word) {
  for (size_t i = copy_count; i-- > 0;) {
    struct copy *copy = &copies[i];
    if (field > copy->block && field < copy->block + copy->words)
      copy->was[field - copy->block] = word;
  }
}

/* Reports a pointer that was replaced by another pointer. Replacing one by an integer is common,
 * and harms only if the old value is still in use elsewhere. So that is just noted in `drops`,
 * to name the culprit if marking does miss the block. */
static void compare(const struct copy *copy, uintptr_t function) {
  for (size_t i = ta_first_value_word(copy->block); i < copy->words && i < ta_words(*copy->block);
       i++) {
    const ta_word *dropped =
        copy->block[i] == copy->was[i] ? NULL : ta_major_block_of_value(copy->was[i]);
    if (dropped == NULL)
      continue;
    drops[drop_count++ % RECENT_DROPS] = (struct drop){dropped, function};
    if (Is_block(copy->block[i]))
      ta_found((struct ta_finding){.fault = TA_MISSING_BARRIER,
                                   .address = copy->block + i,
                                   .culprit = function},
               "field %zu of an old block held %p, and marking could now miss that value", i - 1,
               (const void *)copy->was[i]);
  }
}

void ta_watch_settle(void) {
  size_t count = 0;
  const struct ta_stub_call *call = end_watch(&count);
  if (call == NULL || call != ta_stub_current())
    return;
  ta_memcheck_mute();
  ta_neighbours_compare(call->function);
  for (size_t i = 0; i < count; i++)
    compare(&copies[i], call->function);
  ta_memcheck_unmute();
}

uintptr_t ta_watch_who_dropped(const ta_word *block, const ta_word *holder) {
  for (uint64_t age = 1; age <= drop_count && age <= RECENT_DROPS; age++)
    if (drops[(drop_count - age) % RECENT_DROPS].block == block)
      return drops[(drop_count - age) % RECENT_DROPS].function;
  uintptr_t given = ta_recent_given((ta_word)(holder + 1), (ta_word)(holder + 1), true);
  if (given == 0)
    given = ta_recent_given((ta_word)(block + 1), (ta_word)(block + 1), true);
  return given != 0 || drop_count == 0 ? given : drops[(drop_count - 1) % RECENT_DROPS].function;
}
