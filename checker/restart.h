/* Under `treealloc check`, a checked program starts itself again under Valgrind, before its main
 * function. So Valgrind slows down only those programs, and not the build system, the compilers and
 * the shells that lead to them. */
#ifndef TREEALLOC_CHECKER_RESTART_H
#define TREEALLOC_CHECKER_RESTART_H

/* Joins the run of `treealloc check` that has this folder, or none if it is NULL, and starts the
 * modules memcheck.h and folder.h. It returns only in the process that is to run the program, whose
 * `argv` is then as it was given. If Valgrind is wanted but cannot be used, a warning says why.
 * Call it once, after ta_image_start. */
void ta_restart_or_join(const char *folder, char **argv);

#endif
