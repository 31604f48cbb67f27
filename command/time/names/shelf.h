/* Keeps the names of files open, so that each is read once however many lists need it. */
#ifndef TREEALLOC_COMMAND_TIME_NAMES_SHELF_H
#define TREEALLOC_COMMAND_TIME_NAMES_SHELF_H

#include "command/time/names/names.h"

/* As ta_names_open. The result lasts until ta_shelf_clear. */
const struct ta_names *ta_shelf_names(const char *path, bool is_native);

void ta_shelf_clear(void);

#endif
