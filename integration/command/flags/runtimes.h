/* The folder of the runtime archives: lib/ of a build, or one for each OCaml release once
 * installed.
 */
#ifndef TREEALLOC_INTEGRATION_COMMAND_FLAGS_RUNTIMES_H
#define TREEALLOC_INTEGRATION_COMMAND_FLAGS_RUNTIMES_H

/* Its absolute path, from malloc. Once installed, it is that of the ocamlopt on PATH, and the
 * command ends with a message if there is none. */
char *ta_runtimes_folder(void);

#endif
