/* Finds the runtime archives that `flags` and `link` offer. They are in lib/ of a build, and once
 * installed in lib/treealloc/ocaml-RELEASE/, with a folder for each release of OCaml. */
#ifndef TREEALLOC_COMMAND_FLAGS_RUNTIMES_H
#define TREEALLOC_COMMAND_FLAGS_RUNTIMES_H

#include <stdbool.h>

/* The script in that folder which runs OCaml's own link command. */
#define TA_LINKER "ocaml-linker"

/* The folder's absolute path, from malloc. Of the installed folders, this picks the one for the
 * ocamlopt on PATH, and ends the command with a message if there is none. */
char *ta_runtimes_folder(void);

/* Whether the build that made `folder` was configured without `variant`, such as "_tree". That is
 * not so for a variant whose files have merely been lost. */
bool ta_runtimes_left_out(const char *folder, const char *variant);

/* The path of `name` in `folder`, from malloc. Ends the command if that cannot be read. */
char *ta_runtimes_file(const char *folder, const char *name);

#endif
