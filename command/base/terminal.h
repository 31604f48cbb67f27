/* Shows text that we do not control, such as names and arguments, safely on a terminal. Each byte
 * of a control character, and each byte that is not valid UTF-8, is shown as \xNN. */
#ifndef TREEALLOC_COMMAND_BASE_TERMINAL_H
#define TREEALLOC_COMMAND_BASE_TERMINAL_H

#include <stdio.h>

enum { TA_COLUMNS = 80 };

/* A short text. It is returned by value, so it can be an argument: `ta_fitted(name, 20).text`. */
struct ta_label {
  char text[8 * TA_COLUMNS];
};

/* Formats as printf does, and escapes nothing. */
__attribute__((format(printf, 1, 2))) struct ta_label ta_label(const char *format, ...);

/* `text` with those escapes, from malloc. */
char *ta_printable(const char *text);

/* `text` with those escapes, cut to `columns` with "..." if it is wider. `columns` is at most
 * TA_COLUMNS. The second function also pads a narrower text with spaces. */
struct ta_label ta_fitted(const char *text, int columns);
struct ta_label ta_padded(const char *text, int columns);

/* Print `text` after `first`: in one line, or in lines that fit the screen. */
void ta_print_line(FILE *stream, const char *first, const char *text);
void ta_print_wrapped(FILE *stream, const char *first, const char *text);

#endif
