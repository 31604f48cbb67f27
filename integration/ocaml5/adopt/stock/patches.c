/* With --with-alloc=stock, `treealloc run` only counts: the work of
 * ../../stock/shortcuts.redirects, done in memory. */
#include "integration/common/patch/patch.h"

const struct ta_patch ta_patches[TA_MOST_PATCHES] = {
    {"caml_init_shared_heap", "treealloc_init_shared_heap", 1, NULL},
    {"caml_shared_try_alloc", "treealloc_shared_try_alloc", 3, NULL},
};
