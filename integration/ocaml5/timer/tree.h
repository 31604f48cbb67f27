/* The timer's dealings with the tree allocator, whether it is linked in or loaded by
 * `treealloc run`: finding it, and surveying its heaps. On the stock heap these do nothing. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_TREE_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_TREE_H

#include <stdbool.h>
#include <stdint.h>

/* Call as the timer attaches, with the command's folder. `on_search` is for the tree's
 * `watch_sweeping`: see ../view.h. */
void ta_tree_find(const char *folder, void (*on_search)(bool begins));

/* Whether the program runs on the tree. Ask only once the runtime has started. */
bool ta_tree_is_in_use(void);

/* Whether a call of malloc that returns to `from` is the tree's, for a block of the heap. */
bool ta_tree_is_heap_malloc(uintptr_t from);

/* Every domain calls this at the end of the minor collection with which a major cycle ends, after
 * ta_figures_publish. All sweeps have finished then. Returns whether it has waited for a walk or
 * made one, which takes time that is not the collector's. */
bool ta_tree_survey_if_due(void);

/* Call at exit, after ta_figures_publish. */
void ta_tree_survey_at_exit(void);

/* Call in a forked child. */
void ta_tree_forget(void);

#endif
