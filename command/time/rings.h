/* Deletes the rings of events that OCaml 5 keeps for the timer's sake. The runtime itself does so
 * only at exit. A ring that the user has asked for is left alone. */
#ifndef TREEALLOC_COMMAND_TIME_RINGS_H
#define TREEALLOC_COMMAND_TIME_RINGS_H

#include "timer/record.h"

/* For a finished record from `folder`. */
void ta_rings_note(const char *folder, const struct ta_record *record);

/* A ring is named after its process, which may use it again after exec. So it stays until that
 * process is gone, or until `all` must go. */
void ta_rings_remove(bool all);

#endif
