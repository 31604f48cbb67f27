/* Names a snapshot's *owners*: its roots, and the sets of roots that share something. `owners` is a
 * JSON object that has each one's object under its number. */
#ifndef TREEALLOC_COMMAND_HEAP_OWNERS_H
#define TREEALLOC_COMMAND_HEAP_OWNERS_H

#include "command/heap/snapshot.h"

/* This stands between the module and the number of a global whose name is unknown. */
#define TA_NAMELESS_GLOBAL "'s global "

/* The owner with that number, which is added if it is new. */
json_t *ta_owner_at(json_t *owners, json_int_t number);

bool ta_owner_is(const json_t *owner, const char *kind);

/* Gives each owner a `name`, and where they are known a `file` and a `line`. */
void ta_owners_name(const json_t *snapshot, json_t *owners);

#endif
