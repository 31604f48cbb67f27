/* Counts decide what the trouble is, since they do not move with the machine's load. Times only
 * decide whether it matters. An unknown figure is NAN, so a test of it fails, and says nothing. */
#include "integration/command/report/advice.h"

#include "integration/command/report/format.h"
#include "integration/command/text.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

static const double mebi = 1024 * 1024;
static const struct ta_advice none;

static double evidence(const json_t *program, const char *key) {
  return ta_figure(json_object_get(program, "evidence"), key);
}

static double setting(const json_t *program, const char *key) {
  return ta_figure(json_object_get(program, "settings"), key);
}

static bool allocator_is(const json_t *program, const char *name) {
  return strcmp(ta_string(json_object_get(program, "settings"), "allocator"), name) == 0;
}

static double each_process(const json_t *program, double total) {
  return total / ta_figure(program, "processes");
}

static double of_cpu(const json_t *program, double seconds) {
  return seconds / ta_figure(program, "cpu_s");
}

/* Nobody tunes a program to save a few milliseconds. */
static bool matters(const json_t *program, double seconds, double least_share) {
  return seconds >= 0.02 && of_cpu(program, seconds) >= least_share;
}

static double paced_cycles(const json_t *program) {
  return ta_figure(program, "major_cycles") - fmax(ta_figure(program, "forced_major_cycles"), 0);
}

/* No setting of the collector's pace changes what the program asks for itself. */
static double unless_explicit(const json_t *program, double seconds) {
  const double compact_s = fmax(ta_figure(program, "compact_s"), 0);
  const double explicit_s = fmax(ta_figure(program, "explicit_s") - compact_s, 0);
  const double major_s = ta_figure(program, "mark_s") + ta_figure(program, "sweep_s");
  return seconds * (1 - explicit_s / major_s);
}

/* One size for both of the diagnoses that want one: a power of two, at most 32 Mwords unless the
 * minor heap is that large already. */
static double larger_minor_heap(const json_t *program) {
  const double words = setting(program, "minor_heap_words");
  const double wanted_bytes =
      fmax(16 * evidence(program, "mean_stack_bytes"), ta_figure(program, "peak_live_bytes"));
  const double wanted = fmax(16 * words, fmin(wanted_bytes / TA_BYTES_PER_WORD, 16 * mebi));
  return exp2(ceil(log2(fmax(2 * words, fmin(wanted, 32 * mebi)))));
}

static struct ta_advice with_larger_minor_heap(const json_t *program, struct ta_advice advice,
                                               const char *remedy) {
  const double words = larger_minor_heap(program);
  const double more_bytes = TA_BYTES_PER_WORD * (words - setting(program, "minor_heap_words"));
  advice.remedy = ta_format("%s It takes %s more%s.", remedy, ta_bytes(more_bytes).text,
                            allocator_is(program, "pools") ? " for each domain" : "");
  advice.setting = isnan(words) ? NULL : ta_setting_text(program, "minor_heap_words", words);
  return advice;
}

static struct ta_advice free_list(const json_t *program) {
  const double seconds = evidence(program, "free_list_s");
  const bool is_list = allocator_is(program, "next-fit") || allocator_is(program, "first-fit");
  if (!(matters(program, seconds, 0.25) && (is_list || allocator_is(program, "best-fit"))))
    return none;
  return (struct ta_advice){
      "free_list",
      "Free-list search dominates",
      seconds,
      ta_format("The %s allocator takes %s of the CPU time.",
                ta_string(json_object_get(program, "settings"), "allocator"),
                ta_percent(of_cpu(program, seconds)).text),
      ta_format(is_list ? "It walks a list of holes; best-fit and `treealloc run` do not."
                        : "The tree allocator searches less; linking with it gains most."),
      is_list ? ta_setting_text(program, "allocation_policy", 2)
              : ta_format("treealloc run -- PROGRAM")};
}

static struct ta_advice fragmentation(const json_t *program) {
  const double share = evidence(program, "fragmentation_share");
  if (!(share >= 0.3 && ta_figure(program, "peak_heap_bytes") >= 16 * mebi))
    return none;
  return (struct ta_advice){
      "fragmentation",
      "The heap is fragmented",
      0,
      ta_format("It grew to %s while %s of it was free, in holes too small to use.",
                ta_bytes(ta_figure(program, "peak_heap_bytes")).text, ta_percent(share).text),
      ta_format("Compact it once the small blocks have died, before the large ones come."),
      ta_format("Gc.compact ()")};
}

static struct ta_advice promotion(const json_t *program) {
  const double share = evidence(program, "promoted_share"), seconds = ta_figure(program, "minor_s");
  /* Collections that something else brings forward would come as often with any size. */
  const double fills = ta_figure(program, "minor_words") / setting(program, "minor_heap_words");
  if (!(share >= 0.5 && each_process(program, fills) >= 8 && matters(program, seconds, 0.1)))
    return none;
  const double promoted = ta_figure(program, "promoted_words");
  const bool stays = ta_figure(program, "peak_live_bytes") >=
                     0.5 * TA_BYTES_PER_WORD * each_process(program, promoted);
  return with_larger_minor_heap(
      program,
      (struct ta_advice){"promotion", "Most young data is promoted", seconds,
                         .evidence = ta_format("%s of %s young words survive a minor collection.",
                                               ta_percent(share).text,
                                               ta_count(ta_figure(program, "minor_words")).text)},
      stays ? "Much of it stays live, so a larger minor heap only saves major cycles."
            : "A larger minor heap gives them time to die.");
}

static struct ta_advice deep_stack(const json_t *program) {
  const double bytes = evidence(program, "mean_stack_bytes");
  const double collections = ta_figure(program, "minor_collections");
  /* Without a measure of the scan itself, the minor collections are its upper bound. */
  const double seconds = fmin(evidence(program, "stack_scan_s"), ta_figure(program, "minor_s"));
  if (!(bytes >= mebi / 4 && each_process(program, collections) >= 16 &&
        matters(program, seconds, 0.15)))
    return none;
  return with_larger_minor_heap(
      program,
      (struct ta_advice){"deep_stack", "A deep stack is scanned again and again", seconds,
                         .evidence = ta_format("%s minor collections scan %s of it on average.",
                                               ta_count(collections).text, ta_bytes(bytes).text)},
      "Make the recursion a tail call, or collect less often with a larger minor heap.");
}

static bool is_paced_by_custom_blocks(const json_t *program) {
  return evidence(program, "custom_share") >= 0.5;
}

static struct ta_advice custom_blocks(const json_t *program) {
  const double seconds =
      unless_explicit(program, ta_figure(program, "mark_s") + ta_figure(program, "sweep_s"));
  if (!(is_paced_by_custom_blocks(program) && each_process(program, paced_cycles(program)) >= 8 &&
        matters(program, seconds, 0.1)))
    return none;
  const double ratio = 4 * setting(program, "custom_major_ratio");
  return (struct ta_advice){
      "custom_blocks",
      "Custom blocks drive the major GC",
      seconds,
      ta_format("Their used/max figures set %s of the pace of %s cycles.",
                ta_percent(evidence(program, "custom_share")).text,
                ta_count(paced_cycles(program)).text),
      ta_format("In a stub, raise caml_alloc_custom's max or call caml_alloc_custom_mem. For that, "
                "Bigarrays and channels, raise custom_major_ratio."),
      isnan(ratio) ? NULL : ta_setting_text(program, "custom_major_ratio", ratio)};
}

static struct ta_advice marking(const json_t *program) {
  const double seconds = unless_explicit(program, ta_figure(program, "mark_s"));
  const double overhead = setting(program, "space_overhead"), larger = fmax(2 * overhead, 200);
  if (!(matters(program, seconds, 0.3) && each_process(program, paced_cycles(program)) >= 5 &&
        overhead < 1000 && !is_paced_by_custom_blocks(program)))
    return none;
  return (struct ta_advice){
      "marking",
      "Marking dominates",
      seconds,
      ta_format("It takes %s of the CPU time, in %s cycles at space_overhead %.0f.",
                ta_percent(of_cpu(program, seconds)).text, ta_count(paced_cycles(program)).text,
                overhead),
      ta_format("A larger one makes cycles rarer, and the heap up to %s larger.",
                ta_percent((larger - overhead) / (100 + overhead)).text),
      ta_setting_text(program, "space_overhead", larger)};
}

static struct ta_advice compactions(const json_t *program) {
  const double count = ta_figure(program, "compactions");
  const double automatic = evidence(program, "automatic_compactions");
  const double seconds = ta_figure(program, "compact_s");
  if (!(each_process(program, count) >= 3 && matters(program, seconds, 0.05)))
    return none;
  const bool is_automatic = 2 * automatic >= count;
  return (struct ta_advice){
      "compactions",
      "Compactions repeat",
      seconds,
      ta_format("%s of them take %s of the CPU time.", ta_count(count).text,
                ta_percent(of_cpu(program, seconds)).text),
      ta_format(is_automatic ? "The heap shrinks only to grow again: turn automatic compaction off."
                             : "The program asks for them: call Gc.compact less often."),
      is_automatic ? ta_setting_text(program, "max_overhead", 1000000) : NULL};
}

static struct ta_advice explicit_collections(const json_t *program) {
  const double seconds = ta_figure(program, "explicit_s");
  const double forced = ta_figure(program, "forced_major_cycles");
  if (!(each_process(program, forced) >= 8 && matters(program, seconds, 0.25)) ||
      2 * ta_figure(program, "compactions") >= forced)
    return none;
  return (struct ta_advice){"explicit_collections",
                            "The program forces major cycles",
                            seconds,
                            ta_format("%s of them take %s of the CPU time.", ta_count(forced).text,
                                      ta_percent(of_cpu(program, seconds)).text),
                            ta_format("Call Gc.major and Gc.full_major less often."),
                            NULL};
}

ta_rule *const ta_rules[] = {free_list,   fragmentation,        promotion,
                             deep_stack,  custom_blocks,        marking,
                             compactions, explicit_collections, NULL};
