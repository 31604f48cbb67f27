#include "command/tune/overrides.h"

#include "command/base/json.h"
#include "command/base/text.h"
#include "command/report/format.h"
#include "command/tune/setting.h"

/* The runtime's defaults. The two sizes are the same in every supported release. */
static const long defaults[TA_DIMENSIONS] = {TA_BEST_FIT, 256 << 10, 120};

/* The setting for the run that looks for overrides. Its sizes are larger than the baseline's where
 * possible, because many programs only enforce a minimum, and would accept those. */
static struct ta_setting probe_setting(struct ta_setting own) {
  const long larger_minor_words = 1 << 20, larger_overhead = 200;
  struct ta_setting probe = own;
  probe.values[TA_MINOR_HEAP] =
      own.values[TA_MINOR_HEAP] == larger_minor_words ? 4 * larger_minor_words : larger_minor_words;
  probe.values[TA_SPACE_OVERHEAD] = own.values[TA_SPACE_OVERHEAD] < larger_overhead
                                        ? larger_overhead
                                        : 2 * own.values[TA_SPACE_OVERHEAD];
  return probe;
}

static void note_programs(struct ta_study *study, const json_t *report, enum ta_dimension dimension,
                          long wanted) {
  const json_t *const programs = json_object_get(report, "programs");
  for (size_t i = 0; i < json_array_size(programs); i++) {
    const json_t *const row = json_array_get(programs, i);
    const long found = ta_setting_in(row).values[dimension];
    if (found >= 0 && found != wanted)
      ta_study_note(study,
                    ta_format("%s overrides the %s: asked for %s, it ran with %s. Change "
                              "that in the program, where it calls Gc.set.",
                              ta_string(row, "name"), ta_dimension_names[dimension],
                              ta_parameter((double)wanted).text, ta_parameter((double)found).text));
  }
}

void ta_overrides_probe(struct ta_study *study) {
  const struct ta_setting own = study->field.candidates[0].setting;
  study->tunable[TA_MINOR_HEAP] = study->tunable[TA_SPACE_OVERHEAD] = true;
  study->tunable[TA_ALLOCATOR] = own.values[TA_ALLOCATOR] != TA_TREE;
  struct ta_candidate *const probe = ta_study_candidate(study, probe_setting(own));
  json_t *const report = ta_study_run(study, probe);
  for (enum ta_dimension i = TA_MINOR_HEAP; report != NULL && i < TA_DIMENSIONS; i++) {
    study->tunable[i] = ta_study_took_effect(report, i, probe->setting.values[i]);
    note_programs(study, report, i, probe->setting.values[i]);
    if (study->tunable[i] && own.values[i] != defaults[i] && !ta_user_sets(i))
      ta_study_note(study,
                    ta_format("The program overrides the default %s with %s, but gives way "
                              "to OCAMLRUNPARAM.",
                              ta_dimension_names[i], ta_parameter((double)own.values[i]).text));
  }
  json_decref(report);
}

void ta_overrides_explain(struct ta_study *study, const struct ta_candidate *candidate,
                          const json_t *report) {
  for (enum ta_dimension i = 0; i < TA_DIMENSIONS; i++) {
    const long wanted = candidate->setting.values[i];
    if (!study->tunable[i] || ta_study_took_effect(report, i, wanted))
      continue;
    if (i != TA_ALLOCATOR)
      note_programs(study, report, i, wanted);
    else if (wanted == TA_TREE)
      ta_study_note(study, ta_format("'treealloc run' did not put the program on the tree."));
    else
      ta_study_note(study, ta_format("The program overrides the allocation policy."));
  }
}
