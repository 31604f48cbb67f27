/* As integration/ocaml5/checker/stores.h describes, for the primitives behind atomic record fields.
 * From 5.4 on, the module Atomic is compiled to these too. The index is an OCaml integer. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_RELEASES_FROM_5_4_CHECKER_FIELD_STORES_H
#define TREEALLOC_INTEGRATION_OCAML5_RELEASES_FROM_5_4_CHECKER_FIELD_STORES_H

#include "integration/common/family.h"

/* caml/memory.h declares the other one, caml_atomic_cas_field. */
TA_SHARED value caml_atomic_exchange_field(value block, value index, value content);

#endif
