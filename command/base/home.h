/* The other products, which lie in bin/ and lib/ beside the command, built or installed. */
#ifndef TREEALLOC_COMMAND_BASE_HOME_H
#define TREEALLOC_COMMAND_BASE_HOME_H

/* The absolute path of `relative`, such as "lib", from malloc. Links to the command are followed.
 */
char *ta_home_path(const char *relative);

#endif
