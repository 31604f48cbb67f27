/* Strings and lists of them. Results come from malloc; running out of memory ends the command. */
#ifndef TREEALLOC_COMMAND_BASE_TEXT_H
#define TREEALLOC_COMMAND_BASE_TEXT_H

#include <stddef.h>

__attribute__((format(printf, 1, 2), returns_nonnull)) char *ta_format(const char *format, ...);

/* Appends `separator` and `more` to `*text`. If that is NULL or empty, the separator is left out.
 */
void ta_append(char **text, const char *separator, const char *more);

/* `text` with `prefix` before each of its characters that is in `special`. */
char *ta_escape(const char *text, const char *special, const char *prefix);

/* The part of `path` after its last slash. It points into `path`. */
const char *ta_file_name(const char *path);

/* `text` as one word for the shell, quoted only if it has to be. */
char *ta_shell_word(const char *text);

/* A command line, which starts all zero. It ends in NULL, and owns copies of its words. */
struct ta_command_line {
  char **words;
  size_t count;
};

void ta_command_line_add(struct ta_command_line *line, const char *word);
void ta_command_line_add_all(struct ta_command_line *line, char *const *words); /* up to NULL */
void ta_command_line_free(struct ta_command_line *line);

#endif
