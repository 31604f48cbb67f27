#include "alloc/peak.h"

#include "alloc/bounds.h"
#include "alloc/clock.h"

#include <stdbool.h>
#include <sys/resource.h>

/* About the time that it takes to fault in TA_PEAK_LEAST_RISE_BYTES. */
enum { LOOK_EVERY_NS = 1000000 };

static bool is_time_to_look(struct ta_peak *peak) {
  const uint64_t ns = ta_clock_read_ns(CLOCK_MONOTONIC);
  if (ns - peak->looked_ns < LOOK_EVERY_NS)
    return false;
  peak->looked_ns = ns;
  return true;
}

/* By how much the peak has risen, or 0 if that is too little so far. */
static size_t take_rise(struct ta_peak *peak) {
  /* The figure is the whole process's, but asking as a thread spares a walk over all the others. */
  struct rusage usage = {0};
  getrusage(RUSAGE_THREAD, &usage);
  const size_t before_bytes = peak->bytes, bytes = (size_t)usage.ru_maxrss * 1024;
  if (before_bytes != 0 && bytes < before_bytes + TA_PEAK_LEAST_RISE_BYTES)
    return 0;
  peak->bytes = bytes;
  return before_bytes == 0 ? 0 : bytes - before_bytes;
}

size_t ta_peak_watch(struct ta_peak *peak) {
  if (!is_time_to_look(peak))
    return 0;
  const size_t rise_bytes = take_rise(peak);
  peak->due_bytes += TA_PEAK_YIELD_FACTOR * rise_bytes;
  const size_t bytes = ta_smaller(peak->due_bytes, ta_larger(rise_bytes, TA_PEAK_PORTION_BYTES));
  peak->due_bytes -= bytes;
  return bytes;
}
