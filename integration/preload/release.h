/* Which OCaml this process runs. An executable holds no version string, so its exports tell. */
#ifndef TREEALLOC_INTEGRATION_PRELOAD_RELEASE_H
#define TREEALLOC_INTEGRATION_PRELOAD_RELEASE_H

#include <stdbool.h>

struct ta_release {
  const char *symbol; /* the release has it, and no older one does */
  const char *name;   /* for a supported release, as in the name of its modules' folder */
  bool supported;
  bool has_free_list;
};

/* NULL if the process exports no OCaml runtime. */
const struct ta_release *ta_release_of_process(void);

#endif
