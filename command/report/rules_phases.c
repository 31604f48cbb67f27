/* The diagnoses of work that is usually a small part of the collector's. */
#include "command/base/json.h"
#include "command/base/text.h"
#include "command/report/format.h"
#include "command/report/rules.h"

struct ta_advice ta_rule_finalisers(const json_t *program) {
  const double seconds = ta_figure(program, "finalise_s");
  if (!ta_matters(program, seconds, 0.25))
    return (struct ta_advice){0};
  return (struct ta_advice){
      "finalisers", "Finalisers dominate", seconds,
      ta_format("Functions given to Gc.finalise or Gc.create_alarm take %s of the CPU time.",
                ta_percent(ta_of_cpu(program, seconds)).text),
      .remedy = ta_format("Release resources explicitly, and do less in those functions.")};
}

struct ta_advice ta_rule_ephemerons(const json_t *program) {
  const double seconds = ta_evidence(program, "ephemeron_s");
  if (!ta_matters(program, seconds, 0.25))
    return (struct ta_advice){0};
  return (struct ta_advice){
      "ephemerons", "Ephemerons and weak arrays dominate", seconds,
      ta_format("Going through them takes %s of the CPU time.",
                ta_percent(ta_of_cpu(program, seconds)).text),
      .remedy = ta_format("Keep fewer. Where one's data is the next one's key, each link of the "
                          "chain may cost a pass over them all.")};
}

struct ta_advice ta_rule_domain_waits(const json_t *program) {
  const double seconds = ta_figure(program, "other_gc_s");
  const size_t domains = json_array_size(json_object_get(program, "domains"));
  const double collections = ta_figure(program, "minor_collections");
  if (!(domains >= 2 && ta_each_process(program, collections) >= 100 &&
        ta_matters(program, seconds, 0.3)))
    return (struct ta_advice){0};
  return (struct ta_advice){
      "domain_waits",
      "Domains wait for one another",
      seconds,
      ta_format("Up to %zu of them meet for each of %s minor collections, which takes %s of the "
                "CPU time.",
                domains, ta_count(collections).text, ta_percent(ta_of_cpu(program, seconds)).text),
      ta_format("Run no more domains than there are free cores, or meet less often with a larger "
                "minor heap."),
      .setting = ta_setting_text(program, "minor_heap_words",
                                 8 * ta_setting(program, "minor_heap_words"))};
}
