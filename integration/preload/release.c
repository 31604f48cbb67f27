#include "integration/preload/release.h"

#include <dlfcn.h>
#include <stddef.h>

/* A fork whose runtime has the symbols of a release, but not its layouts. */
static const struct ta_release oxcaml = {.symbol = "caml_local_realloc",
                                         .name = "with local allocations (OxCaml)"};

/* Every runtime has this symbol, even one that is older than all in the table. */
static const struct ta_release any = {.symbol = "caml_minor_collection", .name = "4.09 or earlier"};

static bool is_exported(const struct ta_release *release) {
  return dlsym(RTLD_DEFAULT, release->symbol) != NULL;
}

const struct ta_release *ta_release_of_process(void) {
  if (!is_exported(&any))
    return NULL;
  if (is_exported(&oxcaml))
    return &oxcaml;
  for (const struct ta_release *release = ta_releases; release->symbol != NULL; release++)
    if (is_exported(release))
      return release;
  return &any;
}
