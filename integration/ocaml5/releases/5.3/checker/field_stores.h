/* As integration/ocaml5/checker/stores.h describes, for the function of caml/memory.h that takes a
 * field's index. In 5.3 the index and the result are C integers. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_RELEASES_5_3_CHECKER_FIELD_STORES_H
#define TREEALLOC_INTEGRATION_OCAML5_RELEASES_5_3_CHECKER_FIELD_STORES_H

#endif
