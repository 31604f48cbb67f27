/* What is needed to wrap one of the runtime's functions.
 *
 * The build renames the runtime's own caml_alloc to treealloc_real_caml_alloc, as the files called
 * `redirects` ask, and we define caml_alloc in its place. Ours makes its checks and then calls
 * REAL(caml_alloc). */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_WRAP_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_WRAP_H

#include "integration/common/family.h"

#include <stdint.h>

#define REAL(name) treealloc_real_##name
#define DECLARE_REAL(name) extern TA_SHARED __typeof__(name) REAL(name)

/* Describes a call to a wrapped function. */
struct ta_entry {
  const char *name; /* of the function, for reports */
  uintptr_t caller; /* an address within the call instruction */
  /* The low end of the caller's stack frame. Local roots below it belong to a function that has
   * returned. NULL skips that check. */
  const void *frame;
};

/* Each describes the call of the function that it is written in, so use it in the wrapper itself
 * and not in a helper. */
#define TA_CALL_SITE() ((uintptr_t)__builtin_return_address(0) - 1)
#define TA_ENTRY_NAMED(name) ((struct ta_entry){name, TA_CALL_SITE(), __builtin_dwarf_cfa()})
#define TA_ENTRY() TA_ENTRY_NAMED(__func__)

#endif
