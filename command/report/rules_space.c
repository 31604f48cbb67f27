/* The diagnoses of free space. */
#include "command/base/json.h"
#include "command/base/text.h"
#include "command/report/format.h"
#include "command/report/query.h"
#include "command/report/rules.h"

#include <math.h>

struct ta_advice ta_rule_free_list(const json_t *program) {
  const double seconds = ta_evidence(program, "free_list_s");
  const bool is_list = ta_walks_a_list(program);
  /* With few holes, best-fit's time is that of the page faults in fresh memory. */
  const bool is_crowded = ta_allocator_is(program, "best-fit") &&
                          ta_figure(json_object_get(program, "holes"), "count") >= 1000;
  if (!(ta_matters(program, seconds, 0.2) && (is_list || is_crowded)))
    return (struct ta_advice){0};
  return (struct ta_advice){
      "free_list",
      "Free-list search dominates",
      seconds,
      ta_format("The %s allocator takes %s of the CPU time.",
                ta_string(json_object_get(program, "settings"), "allocator"),
                ta_percent(ta_of_cpu(program, seconds)).text),
      ta_format(is_list ? "It walks a list of holes; best-fit and `treealloc run` do not."
                        : "The tree allocator searches less; linking with it gains most."),
      .setting = is_list ? ta_setting_text(program, "allocation_policy", 2)
                         : ta_format("treealloc run -- PROGRAM")};
}

/* The bytes in holes under 4 KiB. A partial walk stops early just where blocks are small, and so
 * finds too few of those. The total of free space is exact, though. So if the walk has found many
 * small holes, they are given their share of the free space that it missed. */
static double small_hole_bytes(const json_t *holes) {
  const double bytes = ta_bytes_in_holes(holes, 0, 4096);
  const double found = ta_bytes_in_holes(holes, 0, INFINITY),
               largest = ta_figure(holes, "largest_bytes");
  if (!(ta_figure(holes, "walked_share") < 1 && bytes >= 0.1 * ta_figure(holes, "heap_bytes")))
    return bytes;
  const double missed = fmax(ta_figure(holes, "free_bytes") - found, 0);
  return bytes + missed * bytes / fmax(found - largest, bytes);
}

/* Free space as such is normal: space_overhead asks for it. It is fragmentation if the heap grows
 * although much is free, or if small holes take far more than space_overhead allows. */
struct ta_advice ta_rule_fragmentation(const json_t *program) {
  const json_t *const holes = json_object_get(program, "holes");
  const double heap_bytes = ta_figure(holes, "heap_bytes");
  const double small = small_hole_bytes(holes) / heap_bytes;
  const double unused = ta_evidence(program, "fragmentation_share");
  const double too_much = ta_setting(program, "space_overhead") + 100;
  const bool is_pinned = small >= too_much / (100 + too_much);
  if (!(ta_figure(program, "peak_heap_bytes") >= 16 * TA_MEBI &&
        (unused >= 0.3 ||
         (heap_bytes >= 16 * TA_MEBI && (is_pinned || (unused >= 0.1 && small >= 0.2))))))
    return (struct ta_advice){0};
  struct ta_advice advice = {.id = "fragmentation", .title = "The heap is fragmented"};
  advice.evidence =
      small >= 0.2 ? ta_format("Holes under 4 KiB take %s of its %s.", ta_percent(small).text,
                               ta_bytes(heap_bytes).text)
                   : ta_format("It grew to %s while %s of it was free, in holes too small to use.",
                               ta_bytes(ta_figure(program, "peak_heap_bytes")).text,
                               ta_percent(unused).text);
  if (is_pinned && ta_setting(program, "max_overhead") > too_much && !ta_has_domains(program)) {
    advice.remedy = ta_format("A few survivors pin it: let the runtime compact sooner.");
    advice.setting = ta_setting_text(program, "max_overhead", too_much);
  } else if (ta_allocator_is(program, "next-fit")) {
    advice.remedy = ta_format("Best-fit and `treealloc run` keep the large holes whole.");
    advice.setting = ta_setting_text(program, "allocation_policy", 2);
  } else {
    advice.remedy = ta_format("Compact it once the small blocks have died.");
    advice.setting = ta_format("Gc.compact ()");
  }
  return advice;
}

struct ta_advice ta_rule_compactions(const json_t *program) {
  static const char *const calls[] = {"Gc.compact", "Gc.full_major", "Gc.major", NULL};
  const double count = ta_figure(program, "compactions");
  const double automatic = ta_evidence(program, "automatic_compactions");
  const double forced = ta_figure(program, "forced_major_cycles");
  const bool is_automatic = 2 * automatic >= count;
  /* Gc.compact spends most of its time in the full cycles that come first. */
  const double seconds =
      fmax(ta_figure(program, "compact_s"),
           !is_automatic && 2 * count >= forced ? ta_figure(program, "explicit_s") : 0);
  /* OCaml 4 may compact twice in one go, and counts both. It forces only one cycle each time, so
   * the smaller count is the number of occasions. */
  const double occasions = fmin(count, forced);
  if (!(ta_each_process(program, occasions) >= 3 && ta_matters(program, seconds, 0.05)))
    return (struct ta_advice){0};
  return (struct ta_advice){
      "compactions",
      "Compactions repeat",
      seconds,
      ta_format("%s of them take %s of the CPU time.", ta_count(count).text,
                ta_percent(ta_of_cpu(program, seconds)).text),
      ta_format(is_automatic ? "The heap shrinks only to grow again: turn automatic compaction off."
                             : "The program asks for them: call Gc.compact less often."),
      is_automatic ? ta_setting_text(program, "max_overhead", 1000000) : NULL,
      .culprit = is_automatic ? NULL : ta_first_culprit(ta_main_cause(program, "gc_s", calls))};
}
