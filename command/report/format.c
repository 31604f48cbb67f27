#include "command/report/format.h"

#include "command/base/terminal.h"

#include <math.h>
#include <string.h>

/* Three digits, in the largest of `units` that the value reaches. Each unit is `step` times the one
 * before it. */
static struct ta_label scaled(double value, double step, const char *const *units) {
  if (!isfinite(value))
    return ta_label("unknown");
  for (; value >= step - 0.5 && units[1] != NULL; units++)
    value /= step;
  return ta_label(value >= 99.95 ? "%.0f%s" : "%.3g%s", value, *units);
}

struct ta_label ta_seconds(double seconds) {
  static const char *const units[] = {" ns", " us", " ms", " s", NULL};
  return seconds == 0 ? ta_label("0 s") : scaled(seconds * 1e9, 1000, units);
}

struct ta_label ta_bytes(double bytes) {
  static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", NULL};
  return scaled(round(bytes), 1024, units);
}

struct ta_label ta_count(double count) {
  static const char *const units[] = {"", "k", "M", "G", "T", NULL};
  return count < 10000 ? ta_label("%.0f", count) : scaled(count, 1000, units);
}

struct ta_label ta_counted(double count, const char *one) {
  return ta_label("%s %s%s", ta_count(count).text, one, count == 1 ? "" : "s");
}

struct ta_label ta_percent(double share) {
  if (!isfinite(share))
    return ta_label("unknown");
  return ta_label("%.*f%%", share > 0 && share < 0.0995, 100 * share);
}

struct ta_label ta_parameter(double words) {
  static const char *const suffixes[] = {"", "k", "M", "G"};
  size_t suffix = 0;
  for (; words > 0 && fmod(words, 1024) == 0 && suffix < 3; suffix++)
    words /= 1024;
  return isfinite(words) ? ta_label("%.0f%s", words, suffixes[suffix]) : ta_label("unknown");
}

struct ta_label ta_killed(int signal_number) {
  return ta_label("killed by signal %d (%s)", signal_number, strsignal(signal_number));
}
