/* What the shared code needs from the runtime that hosts it, apart from the major heap
 * (host_major.h). Each family defines these functions in its checker/ folder. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_HOST_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_HOST_H

#include "alloc/block.h"
#include "integration/common/family.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The phase of the major collector, in words for a report. */
const char *ta_host_phase_name(void);

/* Collects and compacts: frees every block that is dead now, and moves every block that can move.
 */
void ta_host_collect_fully(void);

/* Calls `visit` with the value and the address of each registered global root. */
typedef void ta_root_visitor(value root, const volatile value *place);
void ta_host_each_global_root(ta_root_visitor *visit);

/* True if `address` is surely in neither heap nor OCaml's static data; false if in doubt. */
bool ta_host_is_outside(const void *address);

/* True if OCaml code surely entered this thread's C code by a [@@noalloc] call; false if in doubt.
 * It is for the calls that stubs/hooks.h could not redirect. */
bool ta_host_entered_as_noalloc(void);

/* Moves this domain's minor heap, which is empty, so that it ends at `end`. Its size stays. */
void ta_host_place_minor_heap(uintptr_t end);

/* Allocates `zone_words` in the minor heap for a red zone, and makes sure that a block of
 * `block_words` fits right below. It may collect. The zone is hidden from Gc.minor_words and from
 * Gc.Memprof, so that the program sees the same figures as without the checker. */
ta_word *ta_host_take_young(size_t zone_words, size_t block_words);

#endif
