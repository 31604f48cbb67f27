/* A whole file, mapped for reading. */
#ifndef TREEALLOC_COMMAND_BASE_CONTENTS_H
#define TREEALLOC_COMMAND_BASE_CONTENTS_H

#include <stdbool.h>
#include <stddef.h>

struct ta_contents {
  const char *start; /* not terminated */
  size_t bytes;
};

/* On failure, returns false with errno set, and leaves the contents empty. */
bool ta_contents_open(struct ta_contents *contents, const char *path);
void ta_contents_close(struct ta_contents *contents);

/* The first `text` at or after `offset`, or NULL. */
const char *ta_contents_find(const struct ta_contents *contents, size_t offset, const char *text);

bool ta_contents_has_at(const struct ta_contents *contents, size_t offset, const char *text);

#endif
