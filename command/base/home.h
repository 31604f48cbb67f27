/* Finds treealloc's other files. They lie in bin/ and lib/ under the same folder as the command,
 * both in the build folder and when installed. */
#ifndef TREEALLOC_COMMAND_BASE_HOME_H
#define TREEALLOC_COMMAND_BASE_HOME_H

/* The absolute path of `relative`, such as "lib", from malloc. Links to the command are followed.
 */
char *ta_home_path(const char *relative);

#endif
