/* Reads and makes JSON values, in which null stands for a figure that is unknown. Each function
 * that makes a value accepts any input, and returns a new reference. */
#ifndef TREEALLOC_COMMAND_BASE_JSON_H
#define TREEALLOC_COMMAND_BASE_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* The number under `key`, or NAN, with which every comparison is false. `object` may be NULL. */
double ta_figure(const json_t *object, const char *key);

/* The string under `key`, or "". */
const char *ta_string(const json_t *object, const char *key);

/* A JSON string, in which bytes that are not UTF-8 become U+FFFD; null for NULL. The second
 * function also frees `text`. */
json_t *ta_json_text(const char *text);
json_t *ta_json_take_text(char *text);

/* An array of the words up to NULL. */
json_t *ta_json_command(char *const *words);

json_t *ta_json_count(uint64_t count);
json_t *ta_json_whole(double count); /* rounded down, and 0 if it is negative */
json_t *ta_json_seconds(uint64_t ns);
json_t *ta_json_words_as_bytes(uint64_t words);

/* A size in bytes; null for 0, which in a record means that the size was not measured. */
json_t *ta_json_size(uint64_t bytes);

/* `part` / `whole`, but at most 1; null if `whole` is 0. */
json_t *ta_json_share(uint64_t part, uint64_t whole);

/* Returns `value` if it `is_known`. Otherwise frees it, and returns null. */
json_t *ta_json_if(bool is_known, json_t *value);

#endif
