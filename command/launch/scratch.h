/* A private temporary folder, through which the program's runtime talks to the command. */
#ifndef TREEALLOC_COMMAND_LAUNCH_SCRATCH_H
#define TREEALLOC_COMMAND_LAUNCH_SCRATCH_H

/* Makes the command's one folder, and returns its absolute path. It is removed at exit. */
const char *ta_scratch_create(void);

/* Removes the folder now. Call it before dying of a signal, when atexit's handlers do not run. */
void ta_scratch_remove(void);

/* In a forked child: leaves the folder to the parent. The child may then make its own. */
void ta_scratch_disown(void);

#endif
