/* The rules behind the diagnoses. Each looks at one row of the report's `programs`.
 *
 * Counts decide what the trouble is, since they do not change with the machine's load. Times only
 * decide whether it is worth reporting. An unknown figure is NAN, and every comparison with NAN is
 * false, so a rule that needs such a figure gives no diagnosis. */
#ifndef TREEALLOC_COMMAND_REPORT_RULES_H
#define TREEALLOC_COMMAND_REPORT_RULES_H

#include "command/report/forecast.h"

#include <jansson.h>
#include <stdbool.h>

enum { TA_MEBI = 1 << 20, TA_BYTES_PER_WORD = 8 };

struct ta_advice {
  const char *id, *title;
  double seconds;              /* the time that the trouble costs, which orders the diagnoses */
  char *evidence, *remedy;     /* from malloc, as is `setting` */
  char *setting;               /* to paste, or NULL if no one line helps */
  const json_t *culprit;       /* one of the program's lists of `culprits` has it; or NULL */
  struct ta_forecast forecast; /* of `setting`; all zero if there is none */
  bool is_growth;              /* the trouble is memory that keeps growing */
};

/* A rule's result is all zero if the figures do not support it. */
typedef struct ta_advice ta_rule(const json_t *program);

ta_rule ta_rule_promotion, ta_rule_deep_stack, ta_rule_many_roots, ta_rule_early_minors;
ta_rule ta_rule_marking, ta_rule_large_blocks, ta_rule_custom_blocks, ta_rule_explicit_collections;
ta_rule ta_rule_free_list, ta_rule_fragmentation, ta_rule_compactions;
ta_rule ta_rule_live_growth, ta_rule_weak_tables, ta_rule_off_heap_growth, ta_rule_oversized_heap;
ta_rule ta_rule_finalisers, ta_rule_ephemerons, ta_rule_domain_waits;
ta_rule ta_rule_settings;

/* A note, from malloc, if a large heap may have died with no cycle to see it; else NULL. */
char *ta_doubt_of_live_data(const json_t *program);

/* A figure of the program's `evidence`, and one of its `settings`. */
double ta_evidence(const json_t *program, const char *key);
double ta_setting(const json_t *program, const char *key);

/* Whether the program's allocator has this name in the report; and whether it is next-fit or
 * first-fit, which search a list of holes. */
bool ta_allocator_is(const json_t *program, const char *name);
bool ta_walks_a_list(const json_t *program);

/* Whether the program is of OCaml 5, which has a minor heap for each domain and compacts only when
 * it is asked to, on the tree as on its own heap. */
bool ta_has_domains(const json_t *program);

/* Whether custom blocks set most of the major collector's pace. */
bool ta_is_paced_by_custom_blocks(const json_t *program);

/* `seconds` of marking or sweeping, less the share of it that is in explicit collections, which no
 * setting would reduce. */
double ta_unless_explicit(const json_t *program, double seconds);

/* Of the causes with these names, up to NULL, the row with the most of `key`; or NULL. */
const json_t *ta_main_cause(const json_t *program, const char *key, const char *const *names);

/* `total` as a mean for each of the program's processes, and `seconds` as a share of its CPU time.
 */
double ta_each_process(const json_t *program, double total);
double ta_of_cpu(const json_t *program, double seconds);

/* Whether `seconds` is at least 20 ms, and at least that share of the program's CPU time. */
bool ta_matters(const json_t *program, double seconds, double least_share);

/* The text that the user can paste to give `value` to the setting that the report calls `key`, from
 * malloc. It sets OCAMLRUNPARAM and keeps its other items. If the program changes that setting
 * itself, the variable would have no effect, so the text is a call of Gc.set. */
char *ta_setting_text(const json_t *program, const char *key, double value);

/* The same for two settings, of which it names those that differ from the program's. */
char *ta_sizes_text(const json_t *program, double minor_heap_words, double space_overhead);

#endif
