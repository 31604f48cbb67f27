/* The two places where OCaml 4 cuts a major block into pieces without telling the allocator, which
 * would leave the history and the red zones wrong. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_CARVING_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_CARVING_H

#include "integration/common/family.h"

/* Wraps Obj.truncate. The tail that it cuts off becomes part of the block's red zone. */
TA_SHARED value caml_obj_truncate(value subject, value wosize);

/* Replaces the call of caml_memprof_track_interned at the end of unmarshalling. Marshal allocates
 * one block, [first, end), and packs all the blocks of the value into it. This copies each to a
 * place of its own, with a red zone, and leaves the original as garbage. */
TA_SHARED void treealloc_checker_unmarshalled(header_t *first, header_t *end);

#endif
