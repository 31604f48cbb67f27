#include "integration/command/tune/setting.h"

#include "integration/command/base/text.h"
#include "integration/command/report/format.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const ta_dimension_keys[] = {"allocator", "minor_heap_words", "space_overhead"};
const char *const ta_dimension_names[] = {"allocator", "minor heap size", "space_overhead"};

static const char letters[TA_DIMENSIONS] = {'a', 's', 'o'};
static const char *const allocators[] = {"next-fit", "first-fit", "best-fit", "tree", "pools"};

struct ta_setting ta_setting_in(const json_t *row) {
  const json_t *const settings = json_object_get(row, "settings");
  struct ta_setting setting = {{-1, -1, -1}};
  for (long i = 0; i < TA_ALLOCATORS; i++)
    if (strcmp(ta_string(settings, ta_dimension_keys[TA_ALLOCATOR]), allocators[i]) == 0)
      setting.values[TA_ALLOCATOR] = i;
  for (size_t i = TA_MINOR_HEAP; i < TA_DIMENSIONS; i++)
    if (ta_figure(settings, ta_dimension_keys[i]) >= 0)
      setting.values[i] = lround(ta_figure(settings, ta_dimension_keys[i]));
  return setting;
}

json_t *ta_setting_to_json(struct ta_setting setting) {
  json_t *const settings =
      json_pack("{ss}", ta_dimension_keys[TA_ALLOCATOR], allocators[setting.values[TA_ALLOCATOR]]);
  for (size_t i = TA_MINOR_HEAP; i < TA_DIMENSIONS; i++)
    json_object_set_new(settings, ta_dimension_keys[i], json_integer(setting.values[i]));
  return settings;
}

const char *ta_user_parameters(void) {
  const char *const text = getenv("OCAMLRUNPARAM");
  return text != NULL ? text : getenv("CAMLRUNPARAM");
}

/* Moves `*rest` to the start of its next item, and returns that item's length, or 0 at the end. */
static size_t next_item(const char **rest) {
  if (*rest == NULL)
    return 0;
  *rest += strspn(*rest, ",");
  return strcspn(*rest, ",");
}

bool ta_user_sets(enum ta_dimension dimension) {
  const char *rest = ta_user_parameters();
  for (size_t length; (length = next_item(&rest)) != 0; rest += length)
    if (*rest == letters[dimension])
      return true;
  return false;
}

static void append(char **list, const char *item, size_t length) {
  char *const longer = ta_format("%s%s%.*s", *list, **list == '\0' ? "" : ",", (int)length, item);
  free(*list);
  *list = longer;
}

char *ta_setting_parameters(struct ta_setting setting, const bool wanted[TA_DIMENSIONS]) {
  char *list = ta_format("%s", "");
  const char *rest = ta_user_parameters();
  for (size_t length; (length = next_item(&rest)) != 0; rest += length) {
    const char *const letter = memchr(letters, *rest, sizeof letters);
    if (letter == NULL || !wanted[letter - letters])
      append(&list, rest, length);
  }
  for (size_t i = 0; i < TA_DIMENSIONS; i++) {
    const long number = setting.values[i];
    /* Best-fit is the default, and the tree and OCaml 5 have no number. */
    if (!wanted[i] || (i == TA_ALLOCATOR && number >= TA_BEST_FIT))
      continue;
    char *const item = ta_format("%c=%s", letters[i], ta_parameter((double)number).text);
    append(&list, item, strlen(item));
    free(item);
  }
  return list;
}
