#include "command/heap/sums.h"

#include "command/base/memory.h"

#include <stdlib.h>

json_int_t ta_number(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}

void ta_number_add(json_t *object, const char *key, json_int_t more) {
  json_object_set_new(object, key, json_integer(ta_number(object, key) + more));
}

json_t *ta_member(json_t *table, const char *key) {
  if (json_object_get(table, key) == NULL)
    json_object_set_new_nocheck(table, key, json_object());
  return json_object_get(table, key);
}

struct entry {
  json_int_t sum;
  size_t order;
  json_t *value;
};

static int most_first(const void *a, const void *b) {
  const struct entry *const left = a, *const right = b;
  if (left->sum != right->sum)
    return left->sum < right->sum ? 1 : -1;
  return left->order > right->order ? 1 : -1;
}

json_t *ta_ranked(const json_t *table, const char *first, const char *second) {
  struct entry *const entries = ta_allocate(json_object_size(table), sizeof *entries);
  size_t count = 0;
  const char *key = NULL;
  json_t *value = NULL, *const ranked = json_array();
  json_object_foreach((json_t *)table, key, value) {
    entries[count] = (struct entry){
        ta_number(value, first) + (second == NULL ? 0 : ta_number(value, second)), count, value};
    count++;
  }
  qsort(entries, count, sizeof *entries, most_first);
  for (size_t i = 0; i < count; i++)
    json_array_append(ranked, entries[i].value);
  free(entries);
  return ranked;
}

json_int_t ta_both_bytes(const json_t *object) {
  return ta_number(object, "live_bytes") + ta_number(object, "off_heap_bytes");
}

json_t *ta_first(json_t *array, size_t count) {
  while (json_array_size(array) > count)
    json_array_remove(array, json_array_size(array) - 1);
  return array;
}
