/* The files that --json, --html and --trace name. They are checked before the program starts, and
 * touched only when there is something to put in them. */
#ifndef TREEALLOC_COMMAND_REPORT_OUTPUT_H
#define TREEALLOC_COMMAND_REPORT_OUTPUT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

/* Significant digits of a number in JSON: enough for a microsecond in a day-long run, and few
 * enough that 0.1 does not print as 0.10000000000000001. */
enum { TA_JSON_DIGITS = 12 };

typedef void ta_printer(FILE *stream, const json_t *document);

struct ta_output {
  /* The caller sets these three, and leaves the rest zero. */
  const char *option; /* such as "--json", for messages */
  ta_printer *print;
  const char *name; /* as the user gave it, "-" for standard output; NULL if it is not wanted */

  char *path;     /* the absolute path of a regular file, which is replaced whole; or else NULL */
  int descriptor; /* if `path` is NULL: the open pipe, device or inherited descriptor */
  bool existed;
  struct stat identity;
};

/* Ends the command with status 125 if an output cannot be written, is named twice, or would replace
 * a program or an input of the command line `words`. Leaves every file as it was. */
void ta_outputs_prepare(struct ta_output *outputs, size_t count, const char *program_path,
                        char *const *words);

/* Prints `document` into each wanted output, and frees them. Where one fails, says why, keeps
 * the file's old contents, goes on to the next, and returns false. */
bool ta_outputs_write(struct ta_output *outputs, size_t count, const json_t *document);

/* The printer for --json. */
ta_printer ta_print_json;

#endif
