/* The diagnoses of major cycles that come too often. */
#include "command/base/json.h"
#include "command/base/text.h"
#include "command/report/format.h"
#include "command/report/query.h"
#include "command/report/rules.h"

#include <math.h>
#include <string.h>

/* The major cycles that the program did not ask for. OCaml 4 also counts as forced the cycles that
 * it runs to decide whether to compact, so that count is ignored if the program made no such call.
 */
static double paced_cycles(const json_t *program) {
  if (ta_figure(program, "explicit_s") == 0)
    return ta_figure(program, "major_cycles");
  return ta_figure(program, "major_cycles") - fmax(ta_figure(program, "forced_major_cycles"), 0);
}

struct ta_advice ta_rule_custom_blocks(const json_t *program) {
  const double seconds =
      ta_unless_explicit(program, ta_figure(program, "mark_s") + ta_figure(program, "sweep_s"));
  if (!(ta_is_paced_by_custom_blocks(program) &&
        ta_each_process(program, paced_cycles(program)) >= 8 && ta_matters(program, seconds, 0.1)))
    return (struct ta_advice){0};
  const double ratio = 4 * ta_setting(program, "custom_major_ratio");
  const json_t *const culprit = ta_first_culprit(ta_cause_row(program, "custom_blocks"));
  return (struct ta_advice){
      "custom_blocks",
      "Custom blocks drive the major GC",
      seconds,
      ta_format("The sizes that they declare set %s of the pace of %s cycles.",
                ta_percent(ta_evidence(program, "custom_share")).text,
                ta_count(paced_cycles(program)).text),
      ta_format("Make fewer: reuse a bigarray or a channel. If a stub calls caml_alloc_custom, "
                "raise its max. custom_major_ratio helps only with Bigarrays, channels and "
                "caml_alloc_custom_mem."),
      isnan(ratio) ? NULL : ta_setting_text(program, "custom_major_ratio", ratio),
      .culprit = culprit};
}

/* The row of `causes` for large blocks, if they have started most of the cycles; or NULL. */
static const json_t *pacing_large_blocks(const json_t *program) {
  const json_t *const row = ta_cause_row(program, "large_blocks");
  return ta_figure(row, "major_cycles") >= 0.6 * ta_figure(program, "major_cycles") ? row : NULL;
}

/* Automatic compaction forces cycles of its own, whatever space_overhead is. */
static bool is_paced_by_compaction(const json_t *program) {
  const double compactions = ta_evidence(program, "automatic_compactions");
  return compactions >= 3 && 10 * compactions >= ta_figure(program, "major_cycles");
}

struct ta_advice ta_rule_marking(const json_t *program) {
  const double seconds = ta_unless_explicit(program, ta_figure(program, "mark_s"));
  const double overhead = ta_setting(program, "space_overhead"), larger = fmax(2 * overhead, 200);
  if (!(ta_matters(program, seconds, 0.3) && ta_each_process(program, paced_cycles(program)) >= 5 &&
        overhead < 1000 && !ta_is_paced_by_custom_blocks(program)) ||
      is_paced_by_compaction(program))
    return (struct ta_advice){0};
  const json_t *const large = pacing_large_blocks(program);
  const json_t *const culprit =
      ta_first_culprit(large != NULL ? large : ta_cause_row(program, "promotion"));
  return (struct ta_advice){
      "marking",
      "Marking dominates",
      seconds,
      ta_format("It takes %s of the CPU time, in %s cycles at space_overhead %.0f.",
                ta_percent(ta_of_cpu(program, seconds)).text, ta_count(paced_cycles(program)).text,
                overhead),
      ta_format("%sA larger space_overhead makes cycles rarer.",
                large != NULL ? "Blocks too large for the minor heap start them: reuse those. "
                              : ""),
      ta_setting_text(program, "space_overhead", larger),
      .culprit = ta_figure(culprit, "share") >= 0.5 ? culprit : NULL,
      .forecast = ta_forecast(program, ta_setting(program, "minor_heap_words"), larger)};
}

struct ta_advice ta_rule_large_blocks(const json_t *program) {
  const json_t *const row = pacing_large_blocks(program);
  const double seconds =
      ta_unless_explicit(program, ta_figure(program, "mark_s") + ta_figure(program, "sweep_s")) +
      (is_paced_by_compaction(program) ? ta_figure(program, "compact_s") : 0);
  const double words = ta_figure(program, "major_words") - ta_figure(program, "promoted_words");
  /* Those that only fill the heap once are the program's data, and cannot be spared. */
  const double turnover =
      TA_BYTES_PER_WORD * ta_each_process(program, words) / ta_figure(program, "peak_heap_bytes");
  if (!(ta_each_process(program, ta_figure(row, "major_cycles")) >= 16 && turnover >= 8 &&
        ta_matters(program, seconds, 0.2)))
    return (struct ta_advice){0};
  return (struct ta_advice){
      "large_blocks",
      "Large blocks drive the major GC",
      seconds,
      ta_format("Blocks of over 256 words skip the minor heap. %s of them start %s cycles.",
                ta_bytes(TA_BYTES_PER_WORD * words).text,
                ta_count(ta_figure(row, "major_cycles")).text),
      ta_format("Reuse them, or append to a Buffer in place of copying."),
      .culprit = ta_first_culprit(row)};
}

/* OCaml 5 does not count the cycles of Gc.major as forced, nor any release those of Gc.major_slice.
 */
struct ta_advice ta_rule_explicit_collections(const json_t *program) {
  static const char *const calls[] = {"Gc.major", "Gc.full_major", "Gc.stat", "Gc.major_slice",
                                      NULL};
  const json_t *const row = ta_main_cause(program, "gc_s", calls);
  const char *const call = row != NULL ? ta_string(row, "cause") : "Gc.major and Gc.full_major";
  const double seconds = fmax(ta_figure(program, "explicit_s"), ta_figure(row, "gc_s"));
  const double forced =
      fmax(ta_figure(program, "forced_major_cycles"), ta_figure(row, "major_cycles"));
  if (!(ta_each_process(program, forced) >= 8 && ta_matters(program, seconds, 0.15)) ||
      2 * ta_figure(program, "compactions") >= forced)
    return (struct ta_advice){0};
  return (struct ta_advice){
      "explicit_collections",
      "The program forces major cycles",
      seconds,
      ta_format("Calls of %s run %s of them, in %s of the CPU time.", call, ta_count(forced).text,
                ta_percent(ta_of_cpu(program, seconds)).text),
      strcmp(call, "Gc.stat") == 0
          ? ta_format(
                "On OCaml 5 each call is a full major collection. Call Gc.quick_stat instead.")
          : ta_format("Call %s less often.", call),
      .culprit = ta_first_culprit(row)};
}
