/* Converts a setting from the timer's report, to JSON, and to the text of OCAMLRUNPARAM. */
#ifndef TREEALLOC_COMMAND_TUNE_SETTING_H
#define TREEALLOC_COMMAND_TUNE_SETTING_H

#include "command/tune/candidate.h"

#include <jansson.h>

/* The dimensions' names in messages. */
extern const char *const ta_dimension_names[TA_DIMENSIONS];

/* The settings in effect in a report, or in one of its programs. An unknown value is -1. */
struct ta_setting ta_setting_in(const json_t *row);

/* The reverse: a new object like a report's `settings`. */
json_t *ta_setting_to_json(struct ta_setting setting);

/* Whether the user's own OCAMLRUNPARAM sets this dimension. */
bool ta_user_sets(enum ta_dimension dimension);

/* The value of OCAMLRUNPARAM, from malloc: the user's own, with the `wanted` dimensions replaced. A
 * size is given even if it is the baseline's, since some programs drop their own choices as soon as
 * the variable exists. */
char *ta_setting_parameters(struct ta_setting setting, const bool wanted[TA_DIMENSIONS]);

#endif
