/* What the command and the loader agree on.
 *
 * The command asks for a module by setting its variable to a private folder. Every process that
 * inherits the variable and the loader answers with files in that folder, if it still exists. */
#ifndef TREEALLOC_COMMAND_LAUNCH_PROTOCOL_H
#define TREEALLOC_COMMAND_LAUNCH_PROTOCOL_H

/* The modules attach in this order. The timer's hooks are then called first, and call the tree's,
 * so the tree's work is timed. */
enum ta_module { TA_MODULE_TREE, TA_MODULE_TIMER, TA_MODULE_HEAP, TA_MODULES };

static const struct ta_module_facts {
  const char *variable;
  const char *file;       /* in the folder of a release's modules */
  const char *subcommand; /* the one to name in messages */
  const char *capability; /* what the release needs, in integration/build/releases */
} ta_modules[] = {
    [TA_MODULE_TREE] = {"TREEALLOC_RUN_DIR", "tree.so", "run", "adopt"},
    [TA_MODULE_TIMER] = {"TREEALLOC_TIME_DIR", "timer.so", "time", "timer"},
    [TA_MODULE_HEAP] = {"TREEALLOC_HEAP_DIR", "heap.so", "heap", "timer"},
};
_Static_assert(sizeof ta_modules / sizeof *ta_modules == TA_MODULES, "each module needs a row");

static inline const char *ta_module_variable(enum ta_module module) {
  return ta_modules[module].variable;
}

/* An empty file, which says that the module has attached to at least one process. */
#define TA_NOTE_ATTACHED "preload.attached"

/* Written by the first OCaml process to which the module cannot attach: the program's name and the
 * reason, each ended by a zero byte. */
#define TA_NOTE_REFUSED "preload.refused"

#endif
