/* Tells which of the runtime's primitives the program is in, such as Gc.full_major. OCaml 4 logs
 * nothing as they start, so this reads the stack. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_CALLS_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_CALLS_H

#include "timer/cause.h"

/* Call in a hook. Returns TA_BY_PROMOTION if the primitive is none that starts collections. */
enum ta_cause ta_calls_current(void);

#endif
