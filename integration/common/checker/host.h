/* What each family's check/ folder supplies, beside old.h and the inline functions of view.h. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_HOST_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_HOST_H

#include "integration/common/checker/checker.h"

const char *ta_host_phase_name(void);

/* Frees all that is dead now, and moves all that can move. */
void ta_host_collect_fully(void);

/* Shows each global root to `visit`. */
typedef void ta_root_visitor(value root, const volatile value *place);
void ta_host_each_global_root(ta_root_visitor *visit);

/* Whether `address` is in neither heap nor OCaml's static data, as far as can be told. */
bool ta_host_is_outside(const void *address);

/* Whether this thread came into C by a [@@noalloc] call. It may miss one, but is never wrong. */
bool ta_host_entered_as_noalloc(void);

/* Makes this domain's empty minor heap end at `end`. */
void ta_host_place_minor_heap(uintptr_t end);

/* Takes `zone_words` from the minor heap, with room for `block_words` below them, so that neither
 * the program's counters nor the profiler see them. It may collect. */
ta_word *ta_host_take_young(size_t zone_words, size_t block_words);

#endif
