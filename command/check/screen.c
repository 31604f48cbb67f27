#include "command/check/screen.h"

#include "command/base/json.h"
#include "command/base/terminal.h"
#include "command/base/text.h"

#include <stdlib.h>
#include <string.h>

static void print_known(FILE *stream, const char *label, const char *text) {
  if (*text != '\0')
    ta_print_line(stream, label, text);
}

void ta_screen_print_finding(FILE *stream, const json_t *finding) {
  char *const report = ta_format("%s", ta_string(finding, "report"));
  for (char *rest = report; rest != NULL && *rest != '\0';)
    ta_print_line(stream, "", strsep(&rest, "\n"));
  free(report);
  const json_int_t count = json_integer_value(json_object_get(finding, "count"));
  const json_int_t processes = json_integer_value(json_object_get(finding, "processes"));
  fprintf(stream, "seen: %" JSON_INTEGER_FORMAT " time%s, in %" JSON_INTEGER_FORMAT " process%s\n",
          count, count == 1 ? "" : "s", processes, processes == 1 ? "" : "es");
  print_known(stream, "program: ", ta_string(finding, "program"));
  print_known(stream, "replay: ", ta_string(finding, "replay"));
  print_known(stream, "cure: ", ta_string(finding, "cure"));
}

void ta_screen_print_findings(FILE *stream, const json_t *document) {
  const json_t *const warnings = json_object_get(document, "warnings");
  const json_t *const findings = json_object_get(document, "findings");
  const size_t count = json_array_size(findings);
  for (size_t i = 0; i < json_array_size(warnings); i++)
    ta_print_line(stream, "treealloc: warning: ", json_string_value(json_array_get(warnings, i)));
  for (size_t i = 0; i < count; i++) {
    ta_screen_print_finding(stream, json_array_get(findings, i));
    if (count > 1)
      fputc('\n', stream);
  }
  if (count > 1)
    fprintf(stream, "%zu distinct findings\n", count);
}
