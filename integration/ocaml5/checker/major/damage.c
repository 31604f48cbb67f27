#include "integration/ocaml5/checker/major/damage.h"

#include "checker/invariants/invariants.h"
#include "integration/common/checker/violation.h"
#include "integration/ocaml5/checker/shared_heap.h"

#include <stdarg.h>
#include <stdio.h>

void ta_damage_report(enum ta_invariant invariant, const ta_word *block, const ta_word *address,
                      const char *format, ...) {
  const struct ta_adjacent adjacent = ta_shared_heap_adjacent(block);
  struct ta_violation violation = {.invariant = invariant,
                                   .address = address,
                                   .block = block,
                                   .previous = adjacent.previous,
                                   .next = adjacent.next};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(violation.detail, sizeof violation.detail, format, arguments);
  va_end(arguments);
  ta_report_violation(&violation, 0);
}
