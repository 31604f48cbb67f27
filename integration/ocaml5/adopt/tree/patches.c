/* What puts an unmodified program on the tree: the work of ../../tree/redirects and
 * shortcuts.redirects, done in memory. */
#include "integration/common/patch/patch.h"

const struct ta_patch ta_patches[TA_MOST_PATCHES] = {
    {"caml_init_shared_heap", NULL, 1, NULL},
    {"caml_shared_try_alloc", NULL, 3, NULL},
    {"caml_sweep", NULL, 2, NULL},
    {"caml_cycle_heap_from_stw_single", NULL, 1, NULL},
    {"caml_cycle_heap", NULL, 1, NULL},
    {"caml_compact_heap", NULL, 1, NULL},
    {"caml_verify_heap_from_stw", NULL, 1, NULL},
    {"caml_collect_heap_stats_sample", NULL, 2, NULL},
    {"caml_accum_orphan_heap_stats", NULL, 1, NULL},
    {"caml_heap_size", "treealloc_paced_heap_size", 0, NULL},
    {"caml_heap_size", NULL, 4, NULL},
    {"caml_top_heap_words", NULL, 1, NULL},
    {"caml_heap_blocks", NULL, 0, NULL},
    {"caml_atomic_make_contended", NULL, 0, NULL},
    /* On 5.3. */
    {"caml_teardown_shared_heap", NULL, 1, NULL},
    /* From 5.4. */
    {"caml_orphan_shared_heap", NULL, 1, NULL},
    {"caml_assert_shared_heap_is_empty", NULL, 0, NULL},
    {"caml_free_shared_heap", NULL, 1, NULL},
    {"caml_adopt_all_orphan_heaps", NULL, 1, NULL},
    {"caml_finalise_heap", NULL, 1, NULL},
    {"caml_finalise_freelist", NULL, 1, NULL},
    /* A call that these miss only costs speed. */
    {"caml_ev_begin", "treealloc_ev_begin", 0, NULL},
    {"caml_ev_counter", "treealloc_ev_counter", 0, NULL},
    {"caml_do_local_roots", "treealloc_do_local_roots", 0, NULL},
    {"caml_handle_gc_interrupt", "treealloc_handle_gc_interrupt", 0, NULL},
    {"caml_try_run_on_all_domains", "treealloc_try_to_stop", 0, NULL},
    {"caml_try_run_on_all_domains_with_spin_work", "treealloc_try_minor", 0, NULL},
    {"caml_darken", "treealloc_darken_later", 0, "caml_modify"},
};
