/* The environment that the user's program inherits. A failure ends the command. */
#ifndef TREEALLOC_COMMAND_LAUNCH_ENVIRONMENT_H
#define TREEALLOC_COMMAND_LAUNCH_ENVIRONMENT_H

/* NULL for `text` removes the variable. */
void ta_environment_set(const char *name, const char *text);

/* Adds an item to the end of a list, which may be empty or unset. */
void ta_environment_append(const char *name, const char *separator, const char *item);

#endif
