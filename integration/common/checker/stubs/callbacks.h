/* Callbacks from C to OCaml. callbacks.c defines caml_callback, caml_callback2, caml_callback3 and
 * caml_callbackN, and the _exn form of each. They behave as the runtime's do, but each call is
 * checked first, and --stress may collect there. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_CALLBACKS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_CALLBACKS_H

#include "integration/common/checker/wrap.h"
#include "integration/common/family.h"

/* Checks and makes a callback, and returns what caml_callbackN_exn would. */
value ta_callback(struct ta_entry entry, value closure, int count, const value *arguments);

#endif
