/* --gdb. A process of ours watches the folder while PROGRAM runs, and attaches gdb to each checked
 * process that stops at a finding. So gdb gets the command's own terminal, wherever the streams of
 * that process lead. */
#ifndef TREEALLOC_COMMAND_CHECK_GDB_H
#define TREEALLOC_COMMAND_CHECK_GDB_H

/* `gdb` is the path of that program. */
void ta_gdb_start_watching(const char *gdb, const char *folder);

/* Waits until the user has left gdb, if it runs. */
void ta_gdb_stop_watching(void);

#endif
