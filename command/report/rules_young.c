/* The diagnoses of the minor collector. */
#include "command/base/json.h"
#include "command/base/text.h"
#include "command/report/format.h"
#include "command/report/rules.h"

#include <math.h>

/* The size in words that both diagnoses in this file advise, so that they agree. It is a power of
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
  advice.remedy = ta_format("%s It takes at least %s more%s.", remedy, ta_bytes(more_bytes).text,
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
  const double promoted = ta_figure(program, "promoted_words");
  const bool stays = ta_figure(program, "peak_live_bytes") >=
                     0.5 * TA_BYTES_PER_WORD * ta_each_process(program, promoted);
  return with_larger_minor_heap(
      program,
      (struct ta_advice){"promotion", "Most young data is promoted", seconds,
                         .evidence = ta_format("%s of %s young words survive a minor collection.",
                                               ta_percent(share).text,
                                               ta_count(ta_figure(program, "minor_words")).text)},
      stays ? "Much of it stays live, so a larger minor heap only saves major cycles."
            : "A larger minor heap gives them time to die.");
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
                                               ta_count(collections).text, ta_bytes(bytes).text)},
      "Make the recursion a tail call, or collect less often with a larger minor heap.");
}
