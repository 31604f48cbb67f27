#include "command/check/files.h"

#include "command/base/failure.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int by_start(const struct dirent **one, const struct dirent **other) {
  const char *const a = (*one)->d_name, *const b = (*other)->d_name;
  const int order = strverscmp(strrchr(a, '.'), strrchr(b, '.'));
  return order != 0 ? order : strverscmp(a, b);
}

static int has_process(const struct dirent *entry) {
  return strchr(entry->d_name, '.') != NULL;
}

struct ta_command_line ta_files_named(const char *folder, const char *prefix) {
  struct dirent **entries = NULL;
  const int count = scandir(folder, &entries, has_process, by_start);
  if (count < 0)
    ta_fail(TA_EXIT_FAILURE, "cannot read the findings in '%s': %s", folder, strerror(errno));
  struct ta_command_line names = {0};
  for (int i = 0; i < count; i++) {
    if (strncmp(entries[i]->d_name, prefix, strlen(prefix)) == 0)
      ta_command_line_add(&names, entries[i]->d_name);
    free(entries[i]);
  }
  free(entries);
  return names;
}

size_t ta_files_count(const char *folder, const char *prefix) {
  struct ta_command_line names = ta_files_named(folder, prefix);
  const size_t count = names.count;
  ta_command_line_free(&names);
  return count;
}

const char *ta_files_process(const char *name) {
  return strchr(name, '.') + 1;
}

long ta_files_pid(const char *name) {
  return strtol(ta_files_process(name), NULL, 10);
}

bool ta_files_open(struct ta_contents *contents, const char *folder, const char *name) {
  char *const path = ta_format("%s/%s", folder, name);
  const bool opened = ta_contents_open(contents, path);
  free(path);
  return opened;
}
