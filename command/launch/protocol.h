/* What the command and the loader agree on.
 *
 * The command asks for a module by setting its variable to a private folder. Every process that
 * inherits the variable and the loader answers with files in that folder, if it still exists. */
#ifndef TREEALLOC_COMMAND_LAUNCH_PROTOCOL_H
#define TREEALLOC_COMMAND_LAUNCH_PROTOCOL_H

/* The modules attach in this order. The timer's hooks are then called first, and call the tree's,
 * so the tree's work is timed. */
enum ta_module { TA_MODULE_TREE, TA_MODULE_TIMER, TA_MODULES };

static inline const char *ta_module_variable(enum ta_module module) {
  return module == TA_MODULE_TREE ? "TREEALLOC_RUN_DIR" : "TREEALLOC_TIME_DIR";
}

/* An empty file, which says that the module has attached to at least one process. */
#define TA_NOTE_ATTACHED "preload.attached"

/* Written by the first OCaml process to which the module cannot attach: the program's name and the
 * reason, each ended by a zero byte. */
#define TA_NOTE_REFUSED "preload.refused"

#endif
