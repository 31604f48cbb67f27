/* Deletes the files of runtime events that OCaml 5 has made in OCAML_RUNTIME_EVENTS_DIR only
 * because the timer asked for events. The runtime deletes its file at exit, but not if the process
 * is killed or calls exec. A file that the user has asked for is left alone. */
#ifndef TREEALLOC_COMMAND_TIME_RINGS_H
#define TREEALLOC_COMMAND_TIME_RINGS_H

#include "timer/record.h"

/* Remembers the file of the process whose finished record this is, if it has one. */
void ta_rings_note(const struct ta_record *record);

/* Deletes the remembered files of processes that are gone, or `all` of them. A file is named after
 * a pid, so a process that has called exec may still be using it. */
void ta_rings_remove(bool all);

#endif
