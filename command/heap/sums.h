/* Sums and ranks figures, in JSON objects that serve as tables. */
#ifndef TREEALLOC_COMMAND_HEAP_SUMS_H
#define TREEALLOC_COMMAND_HEAP_SUMS_H

#include "command/base/json.h"

/* The integer under `key`, or 0. */
json_int_t ta_number(const json_t *object, const char *key);

/* Adds to that integer. */
void ta_number_add(json_t *object, const char *key, json_int_t more);

/* The object under `key`, which is first made if there is none. */
json_t *ta_member(json_t *table, const char *key);

/* A new array of the values of `table`, ordered by the sum of two of their numbers, most first.
 * `second` may be NULL. */
json_t *ta_ranked(const json_t *table, const char *first, const char *second);

/* The sum of `live_bytes` and `off_heap_bytes`. */
json_int_t ta_both_bytes(const json_t *object);

/* Shortens an array to at most `count` items, and returns it. */
json_t *ta_first(json_t *array, size_t count);

#endif
