/* What the command and the loader agree on.
 *
 * The command asks for a module by setting its variable to a private folder. Every process that
 * inherits the variable and the loader answers with files in that folder, if it still exists. */
#ifndef TREEALLOC_COMMAND_LAUNCH_PROTOCOL_H
#define TREEALLOC_COMMAND_LAUNCH_PROTOCOL_H

/* In the order of attaching, so that the timer's hooks enclose the tree's work. */
enum ta_module { TA_MODULE_TREE, TA_MODULE_TIMER, TA_MODULES };

static inline const char *ta_module_variable(enum ta_module module) {
  return module == TA_MODULE_TREE ? "TREEALLOC_RUN_DIR" : "TREEALLOC_TIME_DIR";
}

/* An empty file: some process has the module. */
#define TA_NOTE_ATTACHED "preload.attached"

/* From the first OCaml process that is left alone: its name, a zero byte, and the reason. */
#define TA_NOTE_REFUSED "preload.refused"

#endif
