/* Patches the runtime's code in an unmodified program, before that code first runs. The runtime
 * calls its profiler directly, and OCaml 5 its major heap too, so there is no pointer to swap.
 *
 * The module may be loaded too far away for a direct jump. So each patch leads to a page that is
 * mapped near the runtime, and a far jump there leads on to the module. */
#ifndef TREEALLOC_INTEGRATION_COMMON_PATCH_PATCH_H
#define TREEALLOC_INTEGRATION_COMMON_PATCH_PATCH_H

#include <stddef.h>

struct ta_patch {
  const char *name; /* of a function that the program exports */
  /* NULL: the module's function of the same name takes its place, for every caller. Otherwise the
   * name of the module's function that the runtime's direct calls get, and the original stays. */
  const char *new_name;
  /* How many direct calls the runtime has, at the least. With fewer, its compiler has inlined the
   * function, and those copies would go on using the stock heap. */
  size_t least_calls;
  /* With `new_name`: if this is not NULL, only the calls in the function of this name change. */
  const char *caller;
};

enum { TA_MOST_PATCHES = 32 };

/* The patches that the module needs, which each defines for itself. A NULL name ends them. One is
 * skipped if the module has no such function, because it is for another release. If two name
 * one function, its direct calls get the first. */
extern const struct ta_patch ta_patches[TA_MOST_PATCHES];

/* Applies all of ta_patches to `program`, a handle from dlopen, and returns NULL. Or else changes
 * nothing, and returns the reason as a clause about the program. */
const char *ta_patch_runtime(void *program);

#endif
