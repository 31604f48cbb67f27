/* What a checked program and `treealloc check` agree on. The command names a folder, in which each
 * process has files called NAME.PID.STAMP. The stamp is a number that tells apart processes with
 * the same pid, as in different PID namespaces. */
#ifndef TREEALLOC_CHECKER_PROTOCOL_H
#define TREEALLOC_CHECKER_PROTOCOL_H

enum { TA_EXIT_FINDING = 99 };

/* The command's variables: the folder; the path of Valgrind, if it is to be used; and under --gdb
 * the command's pid. */
#define TA_CHECK_FOLDER_VARIABLE "TREEALLOC_CHECK_DIR"
#define TA_VALGRIND_VARIABLE "TREEALLOC_CHECK_VALGRIND"
#define TA_DEBUGGER_VARIABLE "TREEALLOC_CHECK_GDB"

/* A copy of the command's TREEALLOC_OPTIONS, for a process whose script has set that anew. */
#define TA_OPTIONS_VARIABLE "TREEALLOC_CHECK_OPTIONS"

/* For a process whose environment has been cleared. The command keeps the folder open under this
 * number, where its descendants can see it in /proc. The file holds those variables,
 * each as NAME=VALUE and a zero byte. */
enum { TA_FOLDER_DESCRIPTOR = 199 };
#define TA_ENVIRONMENT_FILE "environment"

/* One file for all processes. Each holds a shared lock on it for as long as it runs. */
#define TA_RUNNING_FILE "running"

/* Exists for each program that has started with the checker. A forked child has none. */
#define TA_STARTED_FILE "started"

/* Exists, as NAME.PID, while a program starts again under Valgrind. */
#define TA_RESTARTING_FILE "restarting"

/* Valgrind's log, with each error between two marker lines. Valgrind creates it as NAME.PID,
 * and the runtime adds the stamp. */
#define TA_LOG_FILE "valgrind"
#define TA_ERROR_BEGIN "treealloc-begin"
#define TA_ERROR_END "treealloc-end"

/* The offset, in decimal, up to which the runtime has dealt with that log. */
#define TA_SEEN_FILE "seen"

/* Warnings, one to a line. */
#define TA_WARNINGS_FILE "warnings"

/* One finding, in a file NAME-NUMBER.PID.STAMP. It is a list of fields, each KEY=VALUE and a zero
 * byte. The first is `count`, which is padded so that it can be rewritten, and the last is `end`.
 *
 *   directory, argument...                                          about the process
 *   kind, meaning, cure, detail, phase, invariant, inferred, seed   about the finding
 *   function, then place, file and line                             the culprit, or else a frame
 *   stack=HEADING                                                   starts a list of frames
 *   text                                                            the report, up to its GC phase
 *
 * A file that is empty or cut short still stands for a finding. */
#define TA_FINDING_FILE "finding"
enum { TA_COUNT_DIGITS = 20 };

/* Under --gdb, a process that has a finding creates `stopped`, and waits until
 * that is removed or `attached` exists. Both are named NAME.PID. It then raises SIGTRAP. */
#define TA_STOPPED_FILE "stopped"
#define TA_ATTACHED_FILE "attached"

/* How the names of the pipes begin through which gdb reaches Valgrind. */
#define TA_VGDB_FILE "vgdb"

#endif
