#include "command/report/forecast.h"

#include "command/base/json.h"
#include "command/report/rules.h"

#include <math.h>

/* A minor heap up to this size stays in the processor's own cache. With a larger one, each promoted
 * word costs more, and so does each word that the program allocates. */
static const double cached_words = 1 << 19, uncached_promotion = 1.4, uncached_word_s = 0.3e-9;

/* The kernel's work to provide memory. */
static const double fresh_byte_s = 1e-9;

/* Even where survival looks flat within the minor heap, some blocks die just beyond it. */
static const double least_decay = 0.08;

/* Survival is taken to fall as a power of age, and this is the exponent. Then each band of ages has
 * 2^(1 - decay) times the survivors of the next younger. The two youngest are left out. */
static double decay_of_survival(const json_t *program) {
  const json_t *const shares =
      json_object_get(json_object_get(program, "evidence"), "survivor_shares");
  if (!json_is_array(shares))
    return NAN;
  double bands[4];
  for (size_t i = 0; i < 4; i++)
    bands[i] = json_number_value(json_array_get(shares, i));
  const double ratio = (bands[0] + bands[1] + 1e-3) / (bands[2] + bands[3] + 1e-3);
  return fmin(fmax(1 - log2(ratio) / 2, least_decay), 1);
}

/* The share of blocks that outlive a minor heap of `words`, if their lives are exponential. */
static double outliving_share(double words, double mean_life_words) {
  return -expm1(-words / mean_life_words) * mean_life_words / words;
}

/* The factor by which the promoted words change. The ages within the minor heap say nothing of
 * blocks that all outlive it. But their mean life is the live data over the rate of promotion,
 * by Little's law, and that gives a second estimate. What is live at the end is promoted sooner or
 * later, unless it is never collected at all. */
static double promotion_factor(const json_t *program, double words) {
  const double own_words = ta_setting(program, "minor_heap_words");
  const double by_ages = pow(words / own_words, -decay_of_survival(program));
  if (words <= own_words || isnan(by_ages))
    return by_ages;
  const double life_words = ta_figure(program, "peak_live_bytes") / TA_BYTES_PER_WORD /
                            ta_evidence(program, "promoted_share");
  const double by_life =
      outliving_share(words, life_words) / outliving_share(own_words, life_words);
  const double promoted = ta_each_process(program, ta_figure(program, "promoted_words"));
  const double kept =
      fmin(fmax(ta_figure(program, "live_bytes"), 0) / TA_BYTES_PER_WORD / promoted, 1);
  return fmax(fmin(by_ages, by_life), kept / 2);
}

/* The factor by which space_overhead changes the heap. That follows 100 + space_overhead only as
 * far as the heap's contents turn over: one that only fills up is the same whatever the setting. */
static double heap_factor(const json_t *program, double overhead) {
  const double entered_bytes =
      TA_BYTES_PER_WORD * ta_each_process(program, ta_figure(program, "major_words"));
  const double turnover = 1 - sqrt(fmin(ta_figure(program, "peak_live_bytes") / entered_bytes, 1));
  return pow((100 + overhead) / (100 + ta_setting(program, "space_overhead")), turnover);
}

/* The runtime runs a cycle for each share of the heap that is allocated, and that share is in
 * proportion to this. */
static double cycle_length(double overhead) {
  return overhead / (100 + overhead);
}

static double minor_saving_s(const json_t *program, double words, double promotion) {
  const double own_words = ta_setting(program, "minor_heap_words");
  const double minor_s = ta_figure(program, "minor_s");
  const double scan_s = fmin(fmax(ta_evidence(program, "stack_scan_s"), 0), minor_s);
  const int leaves_cache = (words > cached_words) - (own_words > cached_words);
  const double copy_factor = promotion * pow(uncached_promotion, leaves_cache);
  return scan_s * (1 - own_words / words) + (minor_s - scan_s) * (1 - copy_factor) -
         leaves_cache * uncached_word_s * ta_figure(program, "minor_words");
}

/* Of a minor heap of this size in each domain, the bytes that the program would touch. */
static double minor_heap_bytes(const json_t *program, double words) {
  const double domains = fmax((double)json_array_size(json_object_get(program, "domains")), 1);
  return TA_BYTES_PER_WORD *
         fmin(words * domains, ta_each_process(program, ta_figure(program, "minor_words")));
}

struct ta_forecast ta_forecast(const json_t *program, double minor_heap_words,
                               double space_overhead) {
  const double promotion = promotion_factor(program, minor_heap_words);
  const double entering = 1 - (1 - promotion) * ta_figure(program, "promoted_words") /
                                  fmax(ta_figure(program, "major_words"), 1);
  const double heap = heap_factor(program, space_overhead);
  const double cycles =
      cycle_length(ta_setting(program, "space_overhead")) / cycle_length(space_overhead) / heap;
  /* About half of sweeping is for the dead blocks, which are as many however rare the cycles. */
  const double major_saving_s = ta_unless_explicit(
      program, ta_figure(program, "mark_s") * (1 - entering * cycles) +
                   ta_figure(program, "sweep_s") * (1 - entering * (1 + cycles) / 2));
  const double more_bytes = (heap - 1) * ta_figure(program, "peak_heap_bytes") +
                            minor_heap_bytes(program, minor_heap_words) -
                            minor_heap_bytes(program, ta_setting(program, "minor_heap_words"));
  return (struct ta_forecast){minor_heap_words, space_overhead,
                              minor_saving_s(program, minor_heap_words, promotion) +
                                  major_saving_s -
                                  fresh_byte_s * more_bytes * ta_figure(program, "processes"),
                              more_bytes};
}

bool ta_forecast_is_rough(const json_t *program, struct ta_forecast forecast) {
  return forecast.minor_heap_words != ta_setting(program, "minor_heap_words");
}

struct ta_label ta_forecast_text(const json_t *program, struct ta_forecast forecast) {
  const double percent = ceil(100 * ta_of_cpu(program, forecast.saved_s) - 0.5);
  const struct ta_label bytes = ta_bytes(fabs(forecast.more_bytes));
  const char *const direction = forecast.more_bytes < 0 ? "less" : "more";
  return ta_forecast_is_rough(program, forecast)
             ? ta_label("A rough guess is %.0f%% less CPU time, and %s %s memory. It can also be "
                        "slower: check with `treealloc tune`.",
                        percent, bytes.text, direction)
             : ta_label("Expect about %.0f%% less CPU time, and %s %s memory.", percent, bytes.text,
                        direction);
}
