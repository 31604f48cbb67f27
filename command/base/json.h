/* Reads and makes JSON values, where null stands for what is unknown. Each maker takes any input,
 * and returns a new reference. */
#ifndef TREEALLOC_COMMAND_BASE_JSON_H
#define TREEALLOC_COMMAND_BASE_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* The number under `key`, or NAN, with which every comparison is false. `object` may be NULL. */
double ta_figure(const json_t *object, const char *key);

/* The string under `key`, or "". */
const char *ta_string(const json_t *object, const char *key);

/* Bytes that are not UTF-8 become U+FFFD. NULL becomes null. The second frees `text`. */
json_t *ta_json_text(const char *text);
json_t *ta_json_take_text(char *text);

/* An array of the words up to NULL. */
json_t *ta_json_command(char *const *words);

json_t *ta_json_count(uint64_t count);
json_t *ta_json_seconds(uint64_t ns);
json_t *ta_json_words_as_bytes(uint64_t words);

/* null for 0, which stands for a size that was not measured. */
json_t *ta_json_size(uint64_t bytes);

/* At most 1; null if `whole` is 0. */
json_t *ta_json_share(uint64_t part, uint64_t whole);

/* Takes over `value`, and returns it or null. */
json_t *ta_json_if(bool is_known, json_t *value);

#endif
