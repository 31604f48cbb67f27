/* Wrappers of the functions that OCaml 5 adds to the C interface for allocating and calling back.
 * Their contracts are those of caml/alloc.h, caml/callback.h and caml/signals.h. Like their older
 * kin in integration/common/checker/stubs/, each checks its caller and is a place where --stress
 * collects. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_INTERFACE_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_INTERFACE_H

#endif
