/* Which release of OCaml this process runs. Not every executable holds the text of its version, so
 * we go by the symbols that its runtime exports. */
#ifndef TREEALLOC_INTEGRATION_PRELOAD_RELEASE_H
#define TREEALLOC_INTEGRATION_PRELOAD_RELEASE_H

#include <stdbool.h>

struct ta_release {
  const char *symbol; /* the release has it, and no older one does */
  const char *name;   /* for a supported release, as in the name of its modules' folder */
  const char *const *capabilities; /* ends with NULL, or is NULL */
};

/* The table integration/build/releases, which the build turns into C. It runs from the newest
 * release to the oldest, and ends with a NULL symbol. */
extern const struct ta_release ta_releases[];

/* NULL if the process exports no OCaml runtime. */
const struct ta_release *ta_release_of_process(void);

bool ta_release_can(const struct ta_release *release, const char *capability);

#endif
