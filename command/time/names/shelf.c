#include "command/time/names/shelf.h"

#include "command/base/memory.h"
#include "command/base/text.h"

#include <stdlib.h>
#include <string.h>

static struct entry {
  struct entry *next;
  char *path;
  bool is_native;
  struct ta_names *names;
} * entries;

const struct ta_names *ta_shelf_names(const char *path, bool is_native) {
  for (const struct entry *entry = entries; entry != NULL; entry = entry->next)
    if (entry->is_native == is_native && strcmp(entry->path, path) == 0)
      return entry->names;
  struct entry *const entry = ta_allocate(1, sizeof *entry);
  *entry =
      (struct entry){entries, ta_format("%s", path), is_native, ta_names_open(path, is_native)};
  entries = entry;
  return entry->names;
}

void ta_shelf_clear(void) {
  while (entries != NULL) {
    struct entry *const entry = entries;
    entries = entry->next;
    ta_names_close(entry->names);
    free(entry->path);
    free(entry);
  }
}
