#include "command/base/json.h"

#include "command/base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double ta_figure(const json_t *object, const char *key) {
  const json_t *const value = json_object_get(object, key);
  return json_is_number(value) ? json_number_value(value) : (double)NAN;
}

const char *ta_string(const json_t *object, const char *key) {
  const char *const text = json_string_value(json_object_get(object, key));
  return text != NULL ? text : "";
}

/* The length of the character at `text`, or 0 if jansson accepts none there. */
static size_t character_bytes(const char *text) {
  enum { LONGEST = 4 };
  for (size_t bytes = 1; bytes <= strnlen(text, LONGEST); bytes++) {
    json_t *const character = json_stringn(text, bytes);
    json_decref(character);
    if (character != NULL)
      return bytes;
  }
  return 0;
}

json_t *ta_json_text(const char *text) {
  static const char replacement[] = "\xef\xbf\xbd";
  json_t *string = text == NULL ? json_null() : json_string(text);
  if (string != NULL || text == NULL)
    return string;
  char *const repaired = ta_allocate(strlen(text) + 1, sizeof replacement);
  for (char *end = repaired; *text != '\0';) {
    const size_t bytes = character_bytes(text);
    end = bytes == 0 ? stpcpy(end, replacement) : mempcpy(end, text, bytes);
    text += bytes == 0 ? 1 : bytes;
  }
  string = json_string(repaired);
  free(repaired);
  return string;
}

json_t *ta_json_take_text(char *text) {
  json_t *const string = ta_json_text(text);
  free(text);
  return string;
}

json_t *ta_json_command(char *const *words) {
  json_t *const command = json_array();
  for (; *words != NULL; words++)
    json_array_append_new(command, ta_json_text(*words));
  return command;
}

json_t *ta_json_count(uint64_t count) {
  return json_integer(count < INT64_MAX ? (json_int_t)count : INT64_MAX);
}

json_t *ta_json_whole(double count) {
  return ta_json_count(count >= (double)INT64_MAX ? INT64_MAX : count > 0 ? (uint64_t)count : 0);
}

json_t *ta_json_seconds(uint64_t ns) {
  return json_real((double)ns / 1e9);
}

json_t *ta_json_words_as_bytes(uint64_t words) {
  return ta_json_count(words * sizeof(uint64_t));
}

json_t *ta_json_size(uint64_t bytes) {
  return bytes == 0 ? json_null() : ta_json_count(bytes);
}

json_t *ta_json_share(uint64_t part, uint64_t whole) {
  return whole == 0 ? json_null() : json_real(fmin((double)part / (double)whole, 1));
}

json_t *ta_json_if(bool is_known, json_t *value) {
  if (is_known)
    return value;
  json_decref(value);
  return json_null();
}
