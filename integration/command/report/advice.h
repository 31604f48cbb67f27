/* The diagnoses: each looks at one row of the report's `programs`. */
#ifndef TREEALLOC_INTEGRATION_COMMAND_REPORT_ADVICE_H
#define TREEALLOC_INTEGRATION_COMMAND_REPORT_ADVICE_H

#include <jansson.h>

/* The strings are from malloc. */
struct ta_advice {
  const char *id, *title;
  double seconds; /* spent on what it is about; the order of the diagnoses */
  char *evidence, *remedy;
  char *setting; /* to paste, or NULL if only a change of the program helps */
};

/* A rule's result is all zero if the figures do not support it. */
typedef struct ta_advice ta_rule(const json_t *program);

/* Ends in NULL. */
extern ta_rule *const ta_rules[];

/* What gives `program` this `value` of the setting that the report calls `key`: OCAMLRUNPARAM, with
 * what it already holds, or else Gc.set, if the program has overridden that setting itself. */
char *ta_setting_text(const json_t *program, const char *key, double value);

#endif
