/* The diagnoses of memory that grows, or that stays although nothing needs it. */
#include "command/base/json.h"
#include "command/base/text.h"
#include "command/report/format.h"
#include "command/report/query.h"
#include "command/report/rules.h"

#include <math.h>
#include <string.h>

static const char heap_command[] = "treealloc heap -- PROGRAM";

static double trend(const json_t *program, const char *key) {
  return ta_figure(json_object_get(program, "trend"), key);
}

static double trend_item(const json_t *program, const char *key, size_t index) {
  const json_t *const item =
      json_array_get(json_object_get(json_object_get(program, "trend"), key), index);
  return json_is_number(item) ? json_number_value(item) : (double)NAN;
}

/* By how much a size has grown over the last three quarters of the run. 0 unless each of them has
 * at least half of its fair part of that. */
static double steady_growth(const json_t *program, const char *key) {
  const double growth = trend_item(program, key, 3) - trend_item(program, key, 0);
  for (size_t i = 1; i <= 3; i++)
    if (!(trend_item(program, key, i) - trend_item(program, key, i - 1) >= growth / 6))
      return 0;
  return growth;
}

/* A program that keeps most of what it allocates is building its data, unless that goes far. One
 * that loses nine tenths may be a server, for which even a small growth is fatal in time. */
static double least_growth_bytes(const json_t *program) {
  const double kept = trend_item(program, "live_bytes", 3) / TA_BYTES_PER_WORD /
                      ta_each_process(program, ta_figure(program, "allocated_words"));
  return TA_MEBI * (kept >= 0.5 ? 64 : kept >= 0.1 ? 16 : 8);
}

/* A program that loads its data and then works on it stops growing, or stops allocating. Growth
 * that is small beside what was there before needs many cycles to show that it is no such load. */
static bool live_data_grows(const json_t *program) {
  const double growth = steady_growth(program, "live_bytes");
  const double least_share =
      ta_each_process(program, ta_figure(program, "major_cycles")) >= 10 ? 0.2 : 0.5;
  return growth >= least_growth_bytes(program) &&
         growth >= least_share * trend_item(program, "live_bytes", 3) &&
         trend(program, "measured_share") >= 0.15 && trend(program, "allocating_share") >= 0.75;
}

/* The function that must have allocated some of what stays: so much of what enters the major heap
 * is its own that the rest could not account for the growth. NULL if there is none. */
static const json_t *filler(const json_t *program) {
  const double promoted = ta_figure(program, "promoted_words") / ta_figure(program, "major_words");
  const json_t *const culprit =
      ta_first_culprit(ta_cause_row(program, promoted >= 0.5 ? "promotion" : "large_blocks"));
  const double share = ta_figure(culprit, "share") * fmax(promoted, 1 - promoted);
  return share + trend(program, "kept_share") >= 1.25 ? culprit : NULL;
}

static char *live_growth_text(const json_t *program) {
  return ta_format("Live data rose steadily from %s, a quarter into the run, to about %s.",
                   ta_bytes(trend_item(program, "live_bytes", 0)).text,
                   ta_bytes(trend_item(program, "live_bytes", 3)).text);
}

struct ta_advice ta_rule_weak_tables(const json_t *program) {
  const double keys = trend_item(program, "weak_keys", 1);
  const double fetched = ta_evidence(program, "fetched_share");
  if (!(live_data_grows(program) && keys >= 256 &&
        keys >= 1.2 * trend_item(program, "weak_keys", 0) && fetched >= 0.6))
    return (struct ta_advice){0};
  char *evidence = live_growth_text(program);
  ta_append(
      &evidence, " ",
      ta_label("In each cycle the program fetches %s of its weak keys, and that keeps them alive.",
               ta_percent(fetched).text)
          .text);
  const double crowd = ta_evidence(program, "keys_per_array");
  return (struct ta_advice){
      "weak_tables",
      "A weak table keeps its dead",
      0,
      evidence,
      crowd >= 32
          ? ta_format("About %s keys share one array. If that is a bucket of Weak.Make, mend "
                      "the hash function, which gives too few values; else fetch fewer, or "
                      "use Weak.check.",
                      ta_count(crowd).text)
          : ta_format("Walk the table less often, and mend any hash function that gives "
                      "many keys one value."),
      .culprit = filler(program),
      .is_growth = true};
}

struct ta_advice ta_rule_live_growth(const json_t *program) {
  if (!live_data_grows(program))
    return (struct ta_advice){0};
  return (struct ta_advice){
      "live_growth",
      "Live data keeps growing",
      0,
      live_growth_text(program),
      ta_format("No setting frees it. Unless it is all needed, something keeps it by mistake, and "
                "`treealloc heap` names that."),
      ta_format("%s", heap_command),
      .culprit = filler(program),
      .is_growth = true};
}

static struct ta_advice with_outside_remedy(struct ta_advice advice) {
  const char *const c_function = ta_string(advice.culprit, "c_function");
  if (strncmp(c_function, "caml_ba_", strlen("caml_ba_")) == 0) {
    advice.remedy = ta_format("It is in bigarrays that stay live, or whose slices do. `treealloc "
                              "heap` names what keeps them.");
    advice.setting = ta_format("%s", heap_command);
  } else if (strncmp(ta_string(advice.culprit, "through"), "Stdlib.Effect.",
                     strlen("Stdlib.Effect.")) == 0) {
    advice.remedy = ta_format("It is in the stacks of fibers. Continue or discontinue each "
                              "continuation, or its stack is never freed.");
  } else if (ta_figure(advice.culprit, "undeclared_share") >= 0.5) {
    advice.remedy =
        ta_format("It comes with custom blocks that declare none of it, so the collector "
                  "sees no need to finalise them. Make them with caml_alloc_custom_mem "
                  "and their true size, or free it explicitly.");
  } else {
    advice.remedy = ta_format("Free it, or give it to a custom block that has a finaliser and "
                              "declares its size. If live blocks own it, `treealloc heap` names "
                              "what keeps them.");
  }
  return advice;
}

/* Memory from malloc is a trouble if it rises until the end, or if it piles up again and again
 * behind blocks that do not declare it. Pages that were never touched are none, so the RSS must
 * agree. */
static struct ta_advice malloc_growth(const json_t *program, struct ta_advice advice) {
  const json_t *const outside = json_object_get(program, "outside");
  const double peak = ta_figure(outside, "peak_bytes"), rss = ta_figure(program, "peak_rss_bytes");
  const double beyond_heap = rss - fmax(ta_figure(program, "peak_heap_bytes"), 0);
  advice.culprit = ta_first_culprit(outside);
  const bool rises = ta_figure(outside, "rising_share") >= 0.75 &&
                     ta_figure(outside, "held_bytes") >= 0.75 * peak &&
                     ta_figure(advice.culprit, "taken_bytes") <= 4 * peak;
  const bool piles_up = ta_figure(advice.culprit, "undeclared_share") >= 0.5 &&
                        ta_figure(advice.culprit, "taken_bytes") >= 1.5 * peak;
  const bool rises_steadily = steady_growth(program, "unexplained_bytes") >= 32 * TA_MEBI;
  if (!(fmin(peak, beyond_heap) >= fmax(32 * TA_MEBI, rss / 4) &&
        ta_figure(outside, "rises") >= 32 &&
        (rises || piles_up || (rises_steadily && ta_figure(outside, "rising_share") >= 0.75))))
    return (struct ta_advice){0};
  advice.evidence =
      ta_format("Blocks from malloc reached %s, beside a heap of %s.", ta_bytes(peak).text,
                ta_figure(program, "peak_heap_bytes") > 0
                    ? ta_bytes(ta_figure(program, "peak_heap_bytes")).text
                    : "unknown size");
  return with_outside_remedy(advice);
}

struct ta_advice ta_rule_off_heap_growth(const json_t *program) {
  struct ta_advice advice = {"off_heap_growth", "Memory grows outside the heap", .is_growth = true};
  const double growth = steady_growth(program, "unexplained_bytes");
  /* A large block from malloc also becomes resident bit by bit, as the program fills it. */
  if (ta_figure(json_object_get(program, "outside"), "peak_bytes") >= growth / 2)
    return malloc_growth(program, advice);
  if (!(growth >= fmax(48 * TA_MEBI, ta_figure(program, "peak_rss_bytes") / 3)))
    return (struct ta_advice){0};
  advice.evidence = ta_format(
      "Beyond the heap, the RSS rose steadily to %s, which the samples of malloc do not explain.",
      ta_bytes(trend_item(program, "unexplained_bytes", 3)).text);
  advice.remedy = ta_format("Look for C code that calls mmap, has an allocator of its own or is "
                            "loaded while threads run, and for threads that never end.");
  return advice;
}

/* At the default space_overhead, a heap is two to four times its live data. */
enum { TOO_LARGE = 6, LEAST_WASTE_BYTES = 48 * TA_MEBI };

static struct ta_advice left_by_burst(const json_t *program, struct ta_advice advice) {
  const double resident = trend(program, "resident_heap_bytes"),
               live = trend(program, "most_live_bytes");
  const double peak_live = ta_figure(program, "peak_live_bytes");
  /* What has entered the heap since the last cycle may be live, but little of it is if none stays.
   */
  const double likely = fmin(live, trend_item(program, "live_bytes", 3));
  if (!(resident >= TOO_LARGE * likely && resident - likely >= LEAST_WASTE_BYTES &&
        resident >= 1.5 * live && trend(program, "settled_share") >= 0.25))
    return (struct ta_advice){0};
  advice.evidence =
      ta_format("%s of it is still resident, though live data has fallen from %s to %s.",
                ta_bytes(resident).text, ta_bytes(peak_live).text, ta_bytes(likely).text);
  advice.remedy = ta_format(
      "Compact it after the burst%s.",
      ta_allocator_is(program, "tree") ? "" : ", or let `treealloc run` give the memory back");
  advice.setting = ta_format("Gc.compact ()");
  return advice;
}

struct ta_advice ta_rule_oversized_heap(const json_t *program) {
  struct ta_advice advice = {.id = "oversized_heap",
                             .title = "The heap is far larger than its live data"};
  const double heap =
      fmin(ta_figure(program, "peak_heap_bytes"), ta_figure(program, "peak_rss_bytes"));
  const double live =
      fmax(ta_figure(program, "peak_live_bytes"), trend_item(program, "live_bytes", 3));
  const double overhead = ta_setting(program, "space_overhead");
  if (!(heap >= TOO_LARGE * live))
    return left_by_burst(program, advice);
  if (!(heap - live >= LEAST_WASTE_BYTES && trend(program, "measured_share") >= 0.4))
    return (struct ta_advice){0};
  advice.evidence = ta_format("It reached %s, but no cycle found more than %s live.",
                              ta_bytes(heap).text, ta_bytes(live).text);
  if (overhead > 200) {
    advice.remedy =
        ta_format("space_overhead %.0f asks for that. A lower one costs time.", overhead);
    advice.setting = ta_setting_text(program, "space_overhead", 120);
    return advice;
  }
  const bool is_direct =
      2 * ta_figure(program, "promoted_words") < ta_figure(program, "major_words");
  advice.culprit =
      ta_first_culprit(ta_cause_row(program, is_direct ? "large_blocks" : "promotion"));
  advice.remedy =
      ta_format("Short-lived data fills it faster than cycles end. Reuse large blocks, or "
                "work on less at a time.");
  return advice;
}

/* A program that stops promoting runs no more cycles. Its figures are then the same whether its
 * data has died or is still in use, so this is no diagnosis. */
char *ta_doubt_of_live_data(const json_t *program) {
  const double resident = trend(program, "resident_heap_bytes");
  const double live = trend_item(program, "live_bytes", 3);
  const double unmeasured = trend(program, "stale_share");
  if (!(live >= LEAST_WASTE_BYTES && resident >= LEAST_WASTE_BYTES && unmeasured >= 0.5 &&
        trend_item(program, "live_bytes", 1) >= 0.9 * live))
    return NULL;
  return ta_format("No major cycle measured the live data in the last %s of the run. If it died "
                   "after a burst, Gc.compact () there would free up to %s.",
                   ta_percent(unmeasured).text, ta_bytes(resident).text);
}
