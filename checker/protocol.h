/* What a checked program and `treealloc check` agree on. The command names a folder, in which each
 * process may have three files, NAME.PID.STAMP. The stamp is a number that tells apart processes
 * with the same pid, as in different PID namespaces. */
#ifndef TREEALLOC_CHECKER_PROTOCOL_H
#define TREEALLOC_CHECKER_PROTOCOL_H

enum { TA_EXIT_FINDING = 99 };

#define TA_CHECK_FOLDER_VARIABLE "TREEALLOC_CHECK_DIR"

/* Valgrind's log, with each error between two marker lines. Valgrind creates it as NAME.PID,
 * and the runtime adds the stamp. */
#define TA_LOG_FILE "valgrind"
#define TA_ERROR_BEGIN "treealloc-begin"
#define TA_ERROR_END "treealloc-end"

/* The offset, in decimal, up to which the runtime has dealt with that log. */
#define TA_SEEN_FILE "seen"

/* Exists if the runtime has printed a report. */
#define TA_FINDING_FILE "finding"

/* One file for all processes. It exists if any of them had the checker but not Valgrind. */
#define TA_NO_VALGRIND_FILE "no-valgrind"

#endif
