/* Finds the project's source file for a path that a compiler has recorded. */
#ifndef TREEALLOC_COMMAND_CHECK_SOURCES_H
#define TREEALLOC_COMMAND_CHECK_SOURCES_H

/* The project's root: the top of the git work tree that holds the current folder, or else that
 * folder. It is absolute, and free of links. */
const char *ta_sources_root(void);

/* The path of the file, from malloc: relative to the root if it is there, and else as recorded. A
 * copy in dune's build folder or sandbox stands for its original. `directory` is where the program
 * ran, or "". */
char *ta_sources_find(const char *recorded, const char *directory);

#endif
