/* The call stack of an allocation or a collection, which we call its site. Unwinding each time
 * would be far too slow, so sites are cached. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_SITES_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_SITES_H

#include "checker/stacks.h"
#include "integration/common/checker/wrap.h"

#include <stdint.h>

/* This thread's stack, as far as the first few OCaml frames. `entry` is the call of the wrapped
 * function that is running. It is cheap enough for every allocation. */
ta_stack ta_site_here(struct ta_entry entry);

/* The same, but it tells apart two calls of one helper from one function. For that it unwinds the C
 * stack whenever a helper has called the runtime. The caller mutes Valgrind. */
ta_stack ta_site_exact(struct ta_entry entry);

/* For a wrapper, such as caml_alloc_custom, that reaches ta_site_here only through other functions
 * of the runtime. It notes the program's call, so that the cache tells different callers apart. */
void ta_site_entered_from(uintptr_t caller);

#endif
