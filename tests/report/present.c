/* usage: present screen|json|html|trace <REPORT
 * Diagnoses a report and prints it, as `treealloc time` does after a run. */
#include "command/report/report.h"

#include <string.h>

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    ta_printer *print;
  } forms[] = {{"screen", ta_report_print_screen},
               {"json", ta_print_json},
               {"html", ta_report_print_html},
               {"trace", ta_report_print_trace}};
  json_t *const report = json_loadf(stdin, 0, NULL);
  int status = 2;
  for (size_t i = 0; report != NULL && argc == 2 && i < sizeof forms / sizeof *forms; i++)
    if (strcmp(argv[1], forms[i].name) == 0) {
      ta_report_diagnose(report);
      forms[i].print(stdout, report);
      status = 0;
    }
  json_decref(report);
  return status;
}
