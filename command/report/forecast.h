/* Predicts what another minor heap size or space_overhead would do to a program, from the figures
 * of one run. docs/time-diagnoses.md gives the model. */
#ifndef TREEALLOC_COMMAND_REPORT_FORECAST_H
#define TREEALLOC_COMMAND_REPORT_FORECAST_H

#include "command/report/format.h"

#include <jansson.h>
#include <stdbool.h>

struct ta_forecast {
  double minor_heap_words, space_overhead;
  /* CPU time over all the processes, and the peak RSS of one. Either may be negative, and is NAN if
   * a figure that it needs is unknown. */
  double saved_s, more_bytes;
};

/* `program` is a row of the report's `programs`. */
struct ta_forecast ta_forecast(const json_t *program, double minor_heap_words,
                               double space_overhead);

/* A forecast for another minor heap is rough, and may even have the wrong sign: the minor heap also
 * changes the program's own time, through the cache and page faults. */
bool ta_forecast_is_rough(const json_t *program, struct ta_forecast forecast);

/* A forecast of a saving in words, no firmer than it deserves. */
struct ta_label ta_forecast_text(const json_t *program, struct ta_forecast forecast);

#endif
