/* The folder of the runtime archives: lib/ of a build, or one for each OCaml release once
 * installed.
 */
#ifndef TREEALLOC_COMMAND_FLAGS_RUNTIMES_H
#define TREEALLOC_COMMAND_FLAGS_RUNTIMES_H

#include <stdbool.h>

/* OCaml's own link command, which every whole build has in the folder. */
#define TA_LINKER "ocaml-linker"

/* Its absolute path, from malloc. Once installed, it is that of the ocamlopt on PATH, and the
 * command ends with a message if there is none. */
char *ta_runtimes_folder(void);

/* False for OCaml 5, whose folder has at most the checker. */
bool ta_runtimes_have_allocator(const char *folder);

/* The path of `name` in `folder`, from malloc. Ends the command if that cannot be read. */
char *ta_runtimes_file(const char *folder, const char *name);

#endif
