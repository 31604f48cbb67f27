/* The advice for a program that has no fault, but that other settings would suit better. */
#include "command/base/json.h"
#include "command/base/text.h"
#include "command/report/format.h"
#include "command/report/rules.h"

#include <math.h>
#include <string.h>

/* A smaller gain does not round to the 3% that `tune` tells from noise. A shorter run, or a
 * collector that takes less of it, is not worth tuning for time. */
static const double least_share = 0.025, least_cpu_s = 0.25, least_gc_share = 0.12;

/* A larger trade of memory for time must gain this much of the CPU time for each doubling of RSS.
 */
static const double share_per_doubling = 0.04;

static double worth(const json_t *program, struct ta_forecast forecast) {
  const double growth = 1 + forecast.more_bytes / ta_figure(program, "peak_rss_bytes");
  return ta_of_cpu(program, forecast.saved_s) - share_per_doubling * log2(fmax(growth, 0.25));
}

static bool is_offered(const json_t *program, struct ta_forecast forecast) {
  const double rss_bytes = ta_figure(program, "peak_rss_bytes");
  const double share = ta_of_cpu(program, forecast.saved_s);
  const double gc_s =
      ta_figure(program, "minor_s") +
      ta_unless_explicit(program, ta_figure(program, "mark_s") + ta_figure(program, "sweep_s"));
  if (share >= least_share && ta_of_cpu(program, gc_s) >= least_gc_share)
    return forecast.more_bytes <= (share >= 2 * least_share ? fmax(rss_bytes, 64 * TA_MEBI)
                                                            : fmax(rss_bytes / 4, 32 * TA_MEBI));
  return share >= 0 && -forecast.more_bytes >= fmax(rss_bytes / 3, 64 * TA_MEBI);
}

/* The best of the minor heaps from 1/8 to 64 times the program's, and of three overheads. One
 * within the ages that were measured is the smallest that can be foreseen. */
static struct ta_forecast best_forecast(const json_t *program) {
  static const double growths[] = {1, 0.125, 0.25, 4, 16, 64}, overheads[] = {0, 200, 400};
  const double own_words = ta_setting(program, "minor_heap_words");
  const double own_overhead = ta_setting(program, "space_overhead");
  /* A few cycles say little about their pace. */
  const bool has_cycles = ta_each_process(program, ta_figure(program, "major_cycles")) >= 4;
  struct ta_forecast best = {.saved_s = NAN};
  for (size_t i = 0; i < sizeof growths / sizeof *growths; i++)
    for (size_t j = 0; j < (has_cycles ? sizeof overheads / sizeof *overheads : 1); j++) {
      const double words = own_words * growths[i];
      if (words != own_words && (words < 0.25 * TA_MEBI || words > 32 * TA_MEBI))
        continue;
      const struct ta_forecast each = ta_forecast(program, words, fmax(overheads[j], own_overhead));
      if (is_offered(program, each) &&
          (isnan(best.saved_s) || worth(program, each) > worth(program, best) + 0.005))
        best = each;
    }
  return best;
}

struct ta_advice ta_rule_settings(const json_t *program) {
  const struct ta_forecast best = best_forecast(program);
  const double fills =
      ta_figure(program, "allocated_words") / ta_setting(program, "minor_heap_words");
  if (!(ta_figure(program, "cpu_s") >= least_cpu_s && ta_each_process(program, fills) >= 4) ||
      isnan(best.saved_s) || ta_is_paced_by_custom_blocks(program))
    return (struct ta_advice){0};
  const double own_words = ta_setting(program, "minor_heap_words");
  char *remedy = NULL;
  if (best.minor_heap_words != own_words)
    ta_append(&remedy, " ",
              best.minor_heap_words > own_words
                  ? "A larger minor heap gives young data time to die."
                  : "A smaller minor heap would promote little more.");
  if (best.space_overhead != ta_setting(program, "space_overhead"))
    ta_append(&remedy, " ", "A larger space_overhead makes cycles rarer.");
  char *const setting = ta_sizes_text(program, best.minor_heap_words, best.space_overhead);
  if (strncmp(setting, "Gc.set", strlen("Gc.set")) == 0)
    ta_append(&remedy, " ",
              "The program chooses its own; `treealloc tune` shows whether OCAMLRUNPARAM overrides "
              "that.");
  return (struct ta_advice){
      "settings",
      ta_forecast_is_rough(program, best) ? "Another setting may pay" : "Another setting would pay",
      ta_figure(program, "gc_s"),
      ta_format("Minor collections take %s of the CPU time, and major cycles %s.",
                ta_percent(ta_of_cpu(program, ta_figure(program, "minor_s"))).text,
                ta_percent(ta_of_cpu(program,
                                     ta_figure(program, "mark_s") + ta_figure(program, "sweep_s")))
                    .text),
      remedy,
      setting,
      .forecast = best};
}
