#include "command/heap/snapshot.h"

#include "command/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static json_t *read_number(const char *text) {
  return json_integer((json_int_t)strtoull(text, NULL, 10));
}

static json_t *read_value(char type, const char *text) {
  if (type != '[')
    return type == '#' ? read_number(text) : ta_json_text(text);
  json_t *const list = json_array();
  for (const char *comma; (comma = strchr(text, ',')) != NULL; text = comma + 1)
    json_array_append_new(list, read_number(text));
  return list;
}

static void read_line(json_t *snapshot, char *rest) {
  const char *const kind = strsep(&rest, "\t\n");
  json_t *const line = json_object();
  for (char *field; (field = strsep(&rest, "\t\n")) != NULL;) {
    char *const mark = strpbrk(field, "#$[");
    if (mark == NULL)
      continue;
    json_t *const value = read_value(*mark, mark + 1);
    *mark = '\0';
    json_object_set_new(line, field, value);
  }
  if (ta_snapshot_lines(snapshot, kind) == NULL)
    json_object_set_new(snapshot, kind, json_array());
  json_array_append_new(ta_snapshot_lines(snapshot, kind), line);
}

json_t *ta_snapshot_read(const char *prefix, const char *suffix) {
  char *const path = ta_format("%s%s", prefix, suffix);
  FILE *const file = fopen(path, "re");
  free(path);
  if (file == NULL)
    return NULL;
  json_t *const snapshot = json_object();
  char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, file) > 0;)
    read_line(snapshot, line);
  free(line);
  fclose(file);
  return snapshot;
}

json_t *ta_snapshot_lines(const json_t *snapshot, const char *kind) {
  return json_object_get(snapshot, kind);
}

json_t *ta_snapshot_process(const json_t *snapshot) {
  return json_array_get(ta_snapshot_lines(snapshot, "process"), 0);
}
