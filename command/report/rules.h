/* The rules behind the diagnoses. Each looks at one row of the report's `programs`.
 *
 * Counts decide what the trouble is, since they do not move with the machine's load. Times only
 * decide whether it matters. An unknown figure is NAN, so a test of it fails, and says nothing. */
#ifndef TREEALLOC_COMMAND_REPORT_RULES_H
#define TREEALLOC_COMMAND_REPORT_RULES_H

#include <jansson.h>
#include <stdbool.h>

enum { TA_MEBI = 1 << 20, TA_BYTES_PER_WORD = 8 };

struct ta_advice {
  const char *id, *title;
  double seconds;          /* spent on what it is about; the order of the diagnoses */
  char *evidence, *remedy; /* from malloc, like the next */
  char *setting;           /* to paste, or NULL if no one line helps */
};

/* A rule's result is all zero if the figures do not support it. */
typedef struct ta_advice ta_rule(const json_t *program);

ta_rule ta_rule_promotion, ta_rule_deep_stack;
ta_rule ta_rule_marking, ta_rule_custom_blocks, ta_rule_explicit_collections;
ta_rule ta_rule_free_list, ta_rule_fragmentation, ta_rule_compactions;

/* A figure of the program's `evidence`, and one of its `settings`. */
double ta_evidence(const json_t *program, const char *key);
double ta_setting(const json_t *program, const char *key);

/* "pools" is OCaml 5's. */
bool ta_allocator_is(const json_t *program, const char *name);
bool ta_walks_a_list(const json_t *program);

double ta_each_process(const json_t *program, double total);
double ta_of_cpu(const json_t *program, double seconds);

/* Whether it is at least that share of the CPU time, and more than a few milliseconds. */
bool ta_matters(const json_t *program, double seconds, double least_share);

/* What gives `program` this `value` of the setting that the report calls `key`: OCAMLRUNPARAM, with
 * what it already holds, or else Gc.set, if the program has overridden that setting itself. */
char *ta_setting_text(const json_t *program, const char *key, double value);

#endif
