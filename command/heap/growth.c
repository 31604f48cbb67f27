/* What has grown between two reports of one process. */
#include "command/base/text.h"
#include "command/heap/report.h"

#include <stdlib.h>

/* A root has a name, and a site a function and a caller. Each lacks the other's figures. */
static void add_items(json_t *changes, const json_t *items, json_int_t sign) {
  static const char *const names[] = {"name", "function", "caller", "file", "line"};
  size_t i = 0;
  const json_t *item = NULL;
  json_array_foreach(items, i, item) {
    char *const key = ta_format("%s\t%s\t%s", ta_string(item, "name"), ta_string(item, "function"),
                                ta_string(item, "caller"));
    json_t *const change = ta_member(changes, key);
    free(key);
    for (size_t name = 0; name < sizeof names / sizeof *names; name++)
      json_object_set(change, names[name], json_object_get(item, names[name]));
    const json_t *const retained = json_object_get(item, "retained_bytes");
    ta_number_add(change, "grown_bytes",
                  sign * (retained != NULL ? json_integer_value(retained) : ta_both_bytes(item)));
  }
}

static json_t *compare(const json_t *report, const json_t *before, const char *list) {
  json_t *const changes = json_object();
  add_items(changes, json_object_get(before, list), -1);
  add_items(changes, json_object_get(report, list), 1);
  json_t *const ranked = ta_ranked(changes, "grown_bytes", NULL);
  json_decref(changes);
  for (size_t i = json_array_size(ranked); i-- > 0;)
    if (ta_number(json_array_get(ranked, i), "grown_bytes") == 0)
      json_array_remove(ranked, i);
  return ranked;
}

static json_int_t difference(const json_t *report, const json_t *before, const char *key) {
  return ta_number(report, key) - ta_number(before, key);
}

void ta_heap_report_compare(json_t *report, const json_t *before) {
  json_object_set_new(report, "growth",
                      json_pack("{sO? sI sI sI so so}", "since_s", json_object_get(before, "at_s"),
                                "live_bytes", difference(report, before, "live_bytes"),
                                "off_heap_bytes", difference(report, before, "off_heap_bytes"),
                                "rss_bytes", difference(report, before, "rss_bytes"), "roots",
                                compare(report, before, "roots"), "sites",
                                compare(report, before, "sites")));
}
