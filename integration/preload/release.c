#include "integration/preload/release.h"

#include <dlfcn.h>
#include <stddef.h>

/* The first that matches is the answer. */
static const struct ta_release releases[] = {
    {"caml_local_realloc", "with local allocations (OxCaml)", false, false},
    {"caml_ml_gc_ramp_up", "5.4 or later", false, false},
    {"caml_plat_latch_wait", "5.3", true, false},
    {"caml_compactions_count", "5.2", false, false},
    {"caml_init_domains", "5.0 or 5.1", false, false},
    {"caml_ephe_list_pure", "4.14", true, true},
    {"caml_init_policy", "4.13", true, true},
    {"caml_shrink_mark_stack", "4.12", false, true},
    {"caml_memprof_start", "4.11", false, true},
    {"caml_fl_p_allocate", "4.10", false, true},
    {"caml_minor_collection", "4.09 or earlier", false, true},
};

const struct ta_release *ta_release_of_process(void) {
  if (dlsym(RTLD_DEFAULT, "caml_minor_collection") == NULL)
    return NULL;
  for (size_t i = 0; i < sizeof releases / sizeof *releases; i++)
    if (dlsym(RTLD_DEFAULT, releases[i].symbol) != NULL)
      return &releases[i];
  return NULL;
}
