#include "integration/common/checker/stubs/neighbours.h"

#include "checker/finding.h"
#include "integration/common/arch/machine.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/young/blocks.h"
#include "integration/common/family.h"

#include <inttypes.h>

static struct neighbour {
  const ta_word *block;
  ta_word *header;
  ta_word was;
} neighbours[TA_ARGUMENT_REGISTERS];
static size_t count;
static const ta_word *youngest;

void ta_neighbours_note(const struct ta_stub_call *call) {
  const ta_word *const end = (const ta_word *)Caml_state->young_end;
  youngest = (const ta_word *)Caml_state->young_ptr;
  count = 0;
  for (size_t i = 0; i < TA_ARGUMENT_REGISTERS; i++) {
    ta_word *block = (ta_word *)call->arguments[i] - 1;
    if (call->arguments[i] % sizeof *block == 0 && block >= youngest && block < end &&
        ta_words(*block) < (size_t)(end - block) && ta_young_block_holding(block) == NULL)
      neighbours[count++] =
          (struct neighbour){block, block + ta_words(*block), block[ta_words(*block)]};
  }
}

/* An argument register may hold any bits, so only a walk over the minor heap proves that it points
 * to a block. That is slow, and is done only once a header seems damaged. */
static bool is_a_block(const ta_word *block) {
  const ta_word *next = youngest;
  while (next < block && ta_words(*next) <= (size_t)(block - next))
    next += ta_words(*next);
  return next == block;
}

/* Whether the size in a header has changed. A new tag is no damage, nor is a smaller size with
 * the same tag, because a stub may change a block's tag or, on OCaml 4, truncate it. */
static bool is_damaged(ta_word now, ta_word was) {
  const bool truncated =
      ta_tag(now) == ta_tag(was) && ta_words(now) > 1 && ta_words(now) < ta_words(was);
  return ta_words(now) != ta_words(was) && !truncated;
}

void ta_neighbours_compare(uintptr_t function) {
  for (const struct neighbour *next = neighbours; next < neighbours + count; next++) {
    const ta_word now = *next->header;
    if (!is_damaged(now, next->was) || !is_a_block(next->block))
      continue;
    *next->header = next->was;
    ta_found_survivable((struct ta_finding){.fault = TA_OVERFLOW,
                                            .address = next->header,
                                            .story = ta_story_of(next->block),
                                            .culprit = function},
                        "the header after the block was overwritten: %p holds %#" PRIxPTR,
                        (const void *)next->header, now);
  }
}
