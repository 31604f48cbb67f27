/* Predicts what another minor heap size or space_overhead would do to a program, from the figures
 * of one run. docs/time-diagnoses.md gives the model. */
#ifndef TREEALLOC_COMMAND_REPORT_FORECAST_H
#define TREEALLOC_COMMAND_REPORT_FORECAST_H

#include <jansson.h>

struct ta_forecast {
  double minor_heap_words, space_overhead;
  /* CPU time over all the processes, and the peak RSS of one. Either may be negative, and is NAN if
   * a figure that it needs is unknown. */
  double saved_s, more_bytes;
};

/* `program` is a row of the report's `programs`. */
struct ta_forecast ta_forecast(const json_t *program, double minor_heap_words,
                               double space_overhead);

#endif
