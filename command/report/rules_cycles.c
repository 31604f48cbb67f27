/* The diagnoses of major cycles that come too often. */
#include "command/base/json.h"
#include "command/base/text.h"
#include "command/report/format.h"
#include "command/report/rules.h"

#include <math.h>

/* The major cycles that the program did not ask for. OCaml 4 also counts as forced the cycles that
 * it runs to decide whether to compact, so that count is ignored if the program made no such call.
 */
static double paced_cycles(const json_t *program) {
  if (ta_figure(program, "explicit_s") == 0)
    return ta_figure(program, "major_cycles");
  return ta_figure(program, "major_cycles") - fmax(ta_figure(program, "forced_major_cycles"), 0);
}

/* `seconds` less the share of it that is in explicit collections, which no setting would reduce. */
static double unless_explicit(const json_t *program, double seconds) {
  const double compact_s = fmax(ta_figure(program, "compact_s"), 0);
  const double explicit_s = fmax(ta_figure(program, "explicit_s") - compact_s, 0);
  const double major_s = ta_figure(program, "mark_s") + ta_figure(program, "sweep_s");
  return seconds * (1 - explicit_s / major_s);
}

static bool is_paced_by_custom_blocks(const json_t *program) {
  return ta_evidence(program, "custom_share") >= 0.5;
}

struct ta_advice ta_rule_custom_blocks(const json_t *program) {
  const double seconds =
      unless_explicit(program, ta_figure(program, "mark_s") + ta_figure(program, "sweep_s"));
  if (!(is_paced_by_custom_blocks(program) &&
        ta_each_process(program, paced_cycles(program)) >= 8 && ta_matters(program, seconds, 0.1)))
    return (struct ta_advice){0};
  const double ratio = 4 * ta_setting(program, "custom_major_ratio");
  return (struct ta_advice){
      "custom_blocks",
      "Custom blocks drive the major GC",
      seconds,
      ta_format("Their used/max figures set %s of the pace of %s cycles.",
                ta_percent(ta_evidence(program, "custom_share")).text,
                ta_count(paced_cycles(program)).text),
      ta_format("If a stub calls caml_alloc_custom, raise its max. custom_major_ratio helps only "
                "with Bigarrays, channels and caml_alloc_custom_mem."),
      isnan(ratio) ? NULL : ta_setting_text(program, "custom_major_ratio", ratio)};
}

struct ta_advice ta_rule_marking(const json_t *program) {
  const double seconds = unless_explicit(program, ta_figure(program, "mark_s"));
  const double overhead = ta_setting(program, "space_overhead"), larger = fmax(2 * overhead, 200);
  if (!(ta_matters(program, seconds, 0.3) && ta_each_process(program, paced_cycles(program)) >= 5 &&
        overhead < 1000 && !is_paced_by_custom_blocks(program)))
    return (struct ta_advice){0};
  /* Automatic compaction forces cycles of its own, whatever space_overhead is. */
  const double compactions = ta_evidence(program, "automatic_compactions");
  if (compactions >= 3 && 10 * compactions >= ta_figure(program, "major_cycles"))
    return (struct ta_advice){0};
  return (struct ta_advice){
      "marking",
      "Marking dominates",
      seconds,
      ta_format("It takes %s of the CPU time, in %s cycles at space_overhead %.0f.",
                ta_percent(ta_of_cpu(program, seconds)).text, ta_count(paced_cycles(program)).text,
                overhead),
      ta_format("A larger one makes cycles rarer, and the heap up to %s larger.",
                ta_percent((larger - overhead) / (100 + overhead)).text),
      ta_setting_text(program, "space_overhead", larger)};
}

struct ta_advice ta_rule_explicit_collections(const json_t *program) {
  const double seconds = ta_figure(program, "explicit_s");
  const double forced = ta_figure(program, "forced_major_cycles");
  if (!(ta_each_process(program, forced) >= 8 && ta_matters(program, seconds, 0.25)) ||
      2 * ta_figure(program, "compactions") >= forced)
    return (struct ta_advice){0};
  return (struct ta_advice){"explicit_collections",
                            "The program forces major cycles",
                            seconds,
                            ta_format("%s of them take %s of the CPU time.", ta_count(forced).text,
                                      ta_percent(ta_of_cpu(program, seconds)).text),
                            ta_format("Call Gc.major and Gc.full_major less often."),
                            NULL};
}
