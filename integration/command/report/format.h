/* Figures and names as people read them. Results are values, so that they can be arguments of
 * printf: `ta_bytes(size).text`. NAN stands for a figure that is unknown, and is shown so. */
#ifndef TREEALLOC_INTEGRATION_COMMAND_REPORT_FORMAT_H
#define TREEALLOC_INTEGRATION_COMMAND_REPORT_FORMAT_H

#include <jansson.h>
#include <stdio.h>

enum { TA_COLUMNS = 80, TA_BYTES_PER_WORD = 8 };

/* The number under `key`, or NAN, with which every comparison is false. `object` may be NULL. */
double ta_figure(const json_t *object, const char *key);

/* The string under `key`, or "". */
const char *ta_string(const json_t *object, const char *key);

/* The free space in those of the report's `holes` whose size is in that range. */
double ta_bytes_in_holes(const json_t *holes, double from_bytes, double to_bytes);

struct ta_label {
  char text[8 * TA_COLUMNS];
};

struct ta_label ta_seconds(double seconds);                /* 1.25 ms */
struct ta_label ta_bytes(double bytes);                    /* 1.25 MiB */
struct ta_label ta_count(double count);                    /* 1250, 1.25M */
struct ta_label ta_counted(double count, const char *one); /* 1 hole, 2 holes */
struct ta_label ta_percent(double share);                  /* 1.2%, 12% */
struct ta_label ta_parameter(double words);                /* 256k, as OCAMLRUNPARAM has it */

/* `text` for a terminal: whatever could control one is written as \xNN, and "..." replaces what
 * goes past `columns`, which is at most TA_COLUMNS. The second pads it to that width. */
struct ta_label ta_fitted(const char *text, int columns);
struct ta_label ta_padded(const char *text, int columns);

/* Print `text` as safely, after `first`: in one line, or in lines that fit the screen. */
void ta_print_line(FILE *stream, const char *first, const char *text);
void ta_print_wrapped(FILE *stream, const char *first, const char *text);

#endif
