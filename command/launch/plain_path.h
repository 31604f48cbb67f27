/* Gives a folder a path that can stand in LD_PRELOAD. That variable is split at spaces and colons,
 * has `$` expanded, and has no quoting. */
#ifndef TREEALLOC_COMMAND_LAUNCH_PLAIN_PATH_H
#define TREEALLOC_COMMAND_LAUNCH_PLAIN_PATH_H

/* An absolute path to `folder` without those characters, from malloc: the folder's own, or else a
 * link in a temporary folder of this user's. The link stays, because the program's children may
 * outlive the command, and later runs use it again. Ends the command if none can be made. */
char *ta_plain_path(const char *folder);

#endif
