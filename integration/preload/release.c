#include "integration/preload/release.h"

#include "integration/preload/version.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

/* A fork of OCaml. Its runtime exports the symbols of an ordinary release, but lays out its data
 * differently, so no module may attach to it. */
static const struct ta_release oxcaml = {.symbol = "caml_local_realloc",
                                         .name = "with local allocations (OxCaml)"};

/* Every runtime has this symbol, even one that is older than all in the table. */
static const struct ta_release any = {.symbol = "caml_minor_collection", .name = "4.09 or earlier"};

static bool is_exported(const struct ta_release *release) {
  return dlsym(RTLD_DEFAULT, release->symbol) != NULL;
}

/* A release that came out after the table was written exports the symbol of the table's newest
 * release too. Only the text of its version tells the two apart. */
static const struct ta_release *newest_or_later(void) {
  static char name[TA_RELEASE_NAME_BYTES];
  static const struct ta_release later = {.name = name};
  const struct ta_release *const newest = ta_releases;
  const bool found = ta_version_find(dlsym(RTLD_DEFAULT, any.symbol), name);
  return found && strcmp(name, newest->name) != 0 ? &later : newest;
}

const struct ta_release *ta_release_of_process(void) {
  if (!is_exported(&any))
    return NULL;
  if (is_exported(&oxcaml))
    return &oxcaml;
  for (const struct ta_release *release = ta_releases; release->symbol != NULL; release++)
    if (is_exported(release))
      return release == ta_releases ? newest_or_later() : release;
  return &any;
}

bool ta_release_can(const struct ta_release *release, const char *capability) {
  for (const char *const *name = release->capabilities; name != NULL && *name != NULL; name++)
    if (strcmp(*name, capability) == 0)
      return true;
  return false;
}
