#include "command/tune/setting.h"

#include "command/base/json.h"
#include "command/base/parameters.h"
#include "command/base/terminal.h"
#include "command/base/text.h"
#include "command/report/format.h"

#include <math.h>
#include <string.h>

const char *const ta_dimension_names[] = {"allocator", "minor heap size", "space_overhead"};

static const char letters[TA_DIMENSIONS] = {'a', 's', 'o'};
static const char *const keys[TA_DIMENSIONS] = {"allocator", "minor_heap_words", "space_overhead"};

struct ta_setting ta_setting_in(const json_t *row) {
  const json_t *const settings = json_object_get(row, "settings");
  struct ta_setting setting = {{-1, -1, -1}};
  for (enum ta_allocator i = TA_NEXT_FIT; i <= TA_POOLS; i++)
    if (strcmp(ta_string(settings, keys[TA_ALLOCATOR]), ta_allocator_name(i)) == 0)
      setting.values[TA_ALLOCATOR] = i;
  for (size_t i = TA_MINOR_HEAP; i < TA_DIMENSIONS; i++)
    if (ta_figure(settings, keys[i]) >= 0)
      setting.values[i] = lround(ta_figure(settings, keys[i]));
  return setting;
}

json_t *ta_setting_to_json(struct ta_setting setting) {
  json_t *const settings = json_pack("{ss}", keys[TA_ALLOCATOR],
                                     ta_allocator_name((uint64_t)setting.values[TA_ALLOCATOR]));
  for (size_t i = TA_MINOR_HEAP; i < TA_DIMENSIONS; i++)
    json_object_set_new(settings, keys[i], json_integer(setting.values[i]));
  return settings;
}

bool ta_user_sets(enum ta_dimension dimension) {
  return ta_parameters_have(letters[dimension]);
}

char *ta_setting_parameters(struct ta_setting setting, const bool wanted[TA_DIMENSIONS]) {
  char replaced[TA_DIMENSIONS + 1] = "", *end = replaced;
  for (size_t i = 0; i < TA_DIMENSIONS; i++)
    if (wanted[i])
      *end++ = letters[i];
  char *items = ta_parameters_without(replaced);
  /* Only next-fit and first-fit need `a=`: best-fit is the default, and the others are no policy.
   */
  if (wanted[TA_ALLOCATOR] && setting.values[TA_ALLOCATOR] < TA_BEST_FIT)
    ta_append(&items, ",", setting.values[TA_ALLOCATOR] == TA_NEXT_FIT ? "a=0" : "a=1");
  for (size_t i = TA_MINOR_HEAP; i < TA_DIMENSIONS; i++)
    if (wanted[i])
      ta_append(&items, ",",
                ta_label("%c=%s", letters[i], ta_parameter((double)setting.values[i]).text).text);
  return items;
}
