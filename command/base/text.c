#include "command/base/text.h"

#include "command/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *ta_format(const char *format, ...) {
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  const int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  return ta_allocated(length < 0 ? NULL : text);
}

void ta_append(char **text, const char *separator, const char *more) {
  char *const longer = *text == NULL || **text == '\0'
                           ? ta_format("%s", more)
                           : ta_format("%s%s%s", *text, separator, more);
  free(*text);
  *text = longer;
}

char *ta_escape(const char *text, const char *special, const char *prefix) {
  char *const escaped = ta_allocate(strlen(text) + 1, strlen(prefix) + 1);
  for (char *end = escaped; *text != '\0'; *end++ = *text++)
    if (strchr(special, *text) != NULL)
      end = stpcpy(end, prefix);
  return escaped;
}

const char *ta_file_name(const char *path) {
  const char *const slash = strrchr(path, '/');
  return slash == NULL ? path : slash + 1;
}

char *ta_shell_word(const char *text) {
  /* A word without these stays bare, so that a plain $(treealloc flags) works too. */
  if (*text != '\0' && *text != '~' && strpbrk(text, " \t\n!\"#$&'()*;<>?[\\]^`{|}") == NULL)
    return ta_format("%s", text);
  char *const inside = ta_escape(text, "'", "'\\'");
  char *const word = ta_format("'%s'", inside);
  free(inside);
  return word;
}

void ta_command_line_add(struct ta_command_line *line, const char *word) {
  line->words = ta_allocated(reallocarray(line->words, line->count + 2, sizeof *line->words));
  line->words[line->count++] = ta_format("%s", word);
  line->words[line->count] = NULL;
}

void ta_command_line_add_all(struct ta_command_line *line, char *const *words) {
  for (; *words != NULL; words++)
    ta_command_line_add(line, *words);
}

void ta_command_line_free(struct ta_command_line *line) {
  for (size_t i = 0; i < line->count; i++)
    free(line->words[i]);
  free(line->words);
  *line = (struct ta_command_line){0};
}
