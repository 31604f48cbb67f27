/* The diagnoses of the minor collector. */
#include "command/base/json.h"
#include "command/base/text.h"
#include "command/report/format.h"
#include "command/report/query.h"
#include "command/report/rules.h"

#include <math.h>
#include <string.h>

/* The size in words that the diagnoses in this file advise, so that they agree. It is a power of
 * two, and at most 32M unless the minor heap is that large already. */
static double larger_minor_heap(const json_t *program) {
  const double words = ta_setting(program, "minor_heap_words");
  const double wanted_bytes =
      fmax(16 * ta_evidence(program, "mean_stack_bytes"), ta_figure(program, "peak_live_bytes"));
  const double wanted = fmax(16 * words, fmin(wanted_bytes / TA_BYTES_PER_WORD, 16 * TA_MEBI));
  return exp2(ceil(log2(fmax(2 * words, fmin(wanted, 32 * TA_MEBI)))));
}

static struct ta_advice with_larger_minor_heap(const json_t *program, struct ta_advice advice,
                                               const char *remedy) {
  const double words = larger_minor_heap(program);
  const double more_bytes = TA_BYTES_PER_WORD * (words - ta_setting(program, "minor_heap_words"));
  advice.forecast = ta_forecast(program, words, ta_setting(program, "space_overhead"));
  advice.remedy =
      advice.forecast.saved_s > 0
          ? ta_format("%s", remedy)
          : ta_format("%s It takes at least %s more%s.", remedy, ta_bytes(more_bytes).text,
                      ta_has_domains(program) ? " for each domain" : "");
  advice.setting = isnan(words) ? NULL : ta_setting_text(program, "minor_heap_words", words);
  return advice;
}

struct ta_advice ta_rule_promotion(const json_t *program) {
  const double share = ta_evidence(program, "promoted_share");
  const double searching_s =
      ta_walks_a_list(program) ? fmax(ta_evidence(program, "free_list_s"), 0) : 0;
  const double seconds = ta_figure(program, "minor_s") - searching_s;
  /* How often the minor heap was filled. The count of collections would also include those with
   * other causes, which a larger minor heap would not prevent. */
  const double fills = ta_figure(program, "minor_words") / ta_setting(program, "minor_heap_words");
  if (!(share >= 0.5 && ta_each_process(program, fills) >= 8 && ta_matters(program, seconds, 0.1)))
    return (struct ta_advice){0};
  struct ta_advice advice = {"promotion", "Most young data is promoted", seconds,
                             ta_format("%s of %s young words survive a minor collection.",
                                       ta_percent(share).text,
                                       ta_count(ta_figure(program, "minor_words")).text),
                             .culprit = ta_first_culprit(ta_cause_row(program, "promotion"))};
  const double words = ta_setting(program, "minor_heap_words");
  const double overhead = ta_setting(program, "space_overhead");
  if (!(ta_forecast(program, larger_minor_heap(program), overhead).saved_s <= 0))
    return with_larger_minor_heap(program, advice, "A larger minor heap gives them time to die.");
  advice.remedy = ta_format(
      "They live too long for a larger minor heap to pay: build fewer or smaller blocks.");
  const struct ta_forecast rarer = ta_forecast(program, words, fmax(2 * overhead, 200));
  if (ta_matters(program, rarer.saved_s, 0.04)) {
    ta_append(&advice.remedy, " ", "A larger space_overhead saves major cycles.");
    advice.setting = ta_setting_text(program, "space_overhead", rarer.space_overhead);
    advice.forecast = rarer;
  }
  return advice;
}

struct ta_advice ta_rule_deep_stack(const json_t *program) {
  const double bytes = ta_evidence(program, "mean_stack_bytes");
  const double collections = ta_figure(program, "minor_collections");
  /* Without a measure of the scan itself, the minor collections are its upper bound. */
  const double seconds = fmin(ta_evidence(program, "stack_scan_s"), ta_figure(program, "minor_s"));
  if (!(bytes >= 0.25 * TA_MEBI && ta_each_process(program, collections) >= 16 &&
        ta_matters(program, seconds, 0.15)))
    return (struct ta_advice){0};
  return with_larger_minor_heap(
      program,
      (struct ta_advice){"deep_stack", "A deep stack is scanned again and again", seconds,
                         .evidence = ta_format("%s minor collections scan %s of it on average.",
                                               ta_count(collections).text, ta_bytes(bytes).text),
                         .culprit = json_array_get(json_object_get(program, "recursions"), 0)},
      "Make the recursion a tail call, or collect less often with a larger minor heap.");
}

/* The scan also copies the blocks that the roots point to, so it counts only if little is promoted.
 */
struct ta_advice ta_rule_many_roots(const json_t *program) {
  const double seconds = ta_evidence(program, "stack_scan_s");
  const double collections = ta_figure(program, "minor_collections");
  if (!(ta_each_process(program, collections) >= 16 && ta_matters(program, seconds, 0.2) &&
        seconds >= 0.7 * ta_figure(program, "minor_s") &&
        ta_evidence(program, "mean_stack_bytes") < 0.25 * TA_MEBI))
    return (struct ta_advice){0};
  return with_larger_minor_heap(
      program,
      (struct ta_advice){
          "many_roots", "Many roots are scanned again and again", seconds,
          .evidence = ta_format(
              "That takes %s in each of %s minor collections, though the running stack is shallow.",
              ta_seconds(seconds / collections).text, ta_count(collections).text)},
      "Have stubs use caml_register_generational_global_root, and keep fewer threads; or collect "
      "less often.");
}

static const char *cure_of_early_minors(const char *cause) {
  if (strcmp(cause, "Array.make") == 0)
    return "It collects before it fills over 256 fields with a young value, also for Array.init, "
           "map and of_list. Start from an old value or a constant, or reuse the array.";
  if (strcmp(cause, "Gc.minor") == 0)
    return "Call it less often.";
  return "The sizes that they declare fill the minor heap's allowance. Make fewer, or raise the "
         "max that their stub gives to caml_alloc_custom.";
}

/* A collection that comes early also promotes what would have died, so all their time counts. If
 * custom blocks drive the major cycles too, that diagnosis has the greater cost. */
struct ta_advice ta_rule_early_minors(const json_t *program) {
  static const char *const causes[] = {"Array.make", "Gc.minor", "custom_blocks", NULL};
  const json_t *const row = ta_main_cause(program, "minor_collections", causes);
  const char *const cause = ta_string(row, "cause");
  const double early = ta_figure(row, "minor_collections");
  const double fills = ta_figure(program, "minor_words") / ta_setting(program, "minor_heap_words");
  const double seconds = ta_figure(program, "gc_s") - fmax(ta_figure(program, "explicit_s"), 0);
  const bool is_custom = strcmp(cause, "custom_blocks") == 0;
  if (!(ta_each_process(program, early) >= 200 && early >= 4 * fills &&
        2 * early >= ta_figure(program, "minor_collections") &&
        ta_matters(program, seconds, 0.15)) ||
      (is_custom && ta_is_paced_by_custom_blocks(program)))
    return (struct ta_advice){0};
  return (struct ta_advice){
      "early_minors",
      "Minor collections are forced",
      seconds,
      ta_format("%s start%s %s of them, where allocation alone would need %s.",
                is_custom ? "Custom blocks" : cause, is_custom ? "" : "s", ta_count(early).text,
                ta_count(ceil(fills)).text),
      ta_format("%s", cure_of_early_minors(cause)),
      .culprit = ta_first_culprit(row)};
}
