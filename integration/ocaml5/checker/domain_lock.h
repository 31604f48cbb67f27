/* Wrappers of two functions that caml/domain.h and caml/domain_state.h declare, through which the
 * checker learns whether a thread holds its domain's lock. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_DOMAIN_LOCK_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_DOMAIN_LOCK_H

#endif
