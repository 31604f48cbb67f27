/* JSON values from what a record holds, whatever that is. Each returns a new reference. */
#ifndef TREEALLOC_INTEGRATION_COMMAND_TIME_VALUES_H
#define TREEALLOC_INTEGRATION_COMMAND_TIME_VALUES_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Bytes that are not UTF-8 become U+FFFD. NULL becomes null. */
json_t *ta_json_text(const char *text);

json_t *ta_json_count(uint64_t count);
json_t *ta_json_seconds(uint64_t ns);
json_t *ta_json_words_as_bytes(uint64_t words);

/* null for 0, which stands for a size that was not measured. */
json_t *ta_json_size(uint64_t bytes);

/* At most 1; null if `whole` is 0. */
json_t *ta_json_share(uint64_t part, uint64_t whole);

/* Takes over `value`, and returns it or null. */
json_t *ta_json_if(bool is_known, json_t *value);

/* Zeroed; running out of memory ends the command. */
__attribute__((returns_nonnull)) void *ta_allocate(size_t count, size_t bytes);

#endif
