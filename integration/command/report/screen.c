#include "integration/command/report/report.h"

void ta_report_diagnose(json_t *report) {
  json_object_set_new(report, "diagnoses", json_array());
}

void ta_report_print_screen(FILE *stream, const json_t *report) {
  fprintf(stream, "treealloc: %.3f s of %.3f s in the GC\n",
          json_number_value(json_object_get(report, "gc_s")),
          json_number_value(json_object_get(report, "cpu_s")));
}

void ta_report_print_trace(FILE *stream, const json_t *report) {
  (void)report;
  fputs("{\"traceEvents\":[]}\n", stream);
}
