#include "checker/invariants/scan.h"

#include <stdarg.h>
#include <stdio.h>

/* NULL at the end of the chunk, and after a header that overruns it. */
static const ta_word *block_after(const struct ta_span *span, const ta_word *block) {
  const size_t room_words = (span->start + span->bytes - (uintptr_t)block) / sizeof(ta_word);
  return ta_words(*block) < room_words ? block + ta_words(*block) : NULL;
}

const ta_word *ta_scan_block_of(const struct ta_scan *scan, const void *address,
                                const ta_word **previous) {
  *previous = NULL;
  const struct ta_span *span = ta_scan_span(scan, (uintptr_t)address);
  if (span == NULL)
    return NULL;
  const ta_word *block = (const ta_word *)span->start;
  for (;;) {
    const ta_word *next = block_after(span, block);
    if (next == NULL || (uintptr_t)next > (uintptr_t)address)
      return block;
    *previous = block;
    block = next;
  }
}

bool ta_scan_fail(const struct ta_scan *scan, enum ta_invariant invariant, const void *address,
                  const char *format, ...) {
  struct ta_violation *violation = scan->violation;
  if (violation == NULL)
    return false;
  *violation = (struct ta_violation){.invariant = invariant, .address = address};
  violation->block = ta_scan_block_of(scan, address, &violation->previous);
  if (violation->block != NULL)
    violation->next = block_after(ta_scan_span(scan, (uintptr_t)address), violation->block);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(violation->detail, sizeof violation->detail, format, arguments);
  va_end(arguments);
  return false;
}
