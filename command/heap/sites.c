#include "command/heap/sites.h"

#include "command/base/text.h"
#include "command/heap/places.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_POINT_SITES = 16 };

/* The runtime's own custom blocks, such as channels, hold little each. Their identifiers start with
 * an underscore, as does that of the stubs which call caml_alloc_final. */
enum { MANY_RUNTIME_BLOCKS = 100 };

/* A larger correction than this would not be one for chance: some samples are missing. */
static const double most_scale = 1.5;

void ta_sites_weigh(json_t *snapshot) {
  double exact_bytes = 0, estimated_bytes = 0;
  size_t i = 0;
  json_t *stack = NULL;
  json_array_foreach(ta_snapshot_lines(snapshot, "stack"), i, stack) {
    exact_bytes += ta_figure(stack, "exact_bytes");
    estimated_bytes += ta_figure(stack, "estimated_bytes");
  }
  const double rest_bytes = ta_figure(ta_snapshot_process(snapshot), "live_bytes") - exact_bytes;
  const double scale = fmax(0, fmin(rest_bytes / fmax(estimated_bytes, 1), most_scale));
  json_array_foreach(ta_snapshot_lines(snapshot, "stack"), i, stack) {
    json_t *const places = ta_places_of(snapshot, json_object_get(stack, "frames"), true);
    json_object_set_new(stack, "blamed", ta_place_to_blame(places));
    json_object_set_new(stack, "places", places);
    ta_number_add(stack, "live_bytes",
                  ta_number(stack, "exact_bytes") +
                      llround(scale * ta_figure(stack, "estimated_bytes")));
  }
}

/* The member of `table` for two texts, which starts as a copy of `first`. */
static json_t *member_like(json_t *table, const char *a, const char *b, json_t *first) {
  char *const key = ta_format("%s\t%s", a, b);
  json_t *const member = ta_member(table, key);
  free(key);
  if (json_object_size(member) == 0)
    json_object_update(member, first);
  return member;
}

static void add_bytes(json_t *sum, const json_t *stack) {
  ta_number_add(sum, "live_bytes", ta_number(stack, "live_bytes"));
  ta_number_add(sum, "off_heap_bytes", ta_number(stack, "off_heap_bytes"));
}

static json_t *by_bytes(const json_t *table) {
  return ta_ranked(table, "live_bytes", "off_heap_bytes");
}

/* Moves the keys of the heaviest member of `site[key]` into the site itself, and drops that table.
 */
static void keep_heaviest(json_t *site, const char *key) {
  json_t *const ranked = by_bytes(json_object_get(site, key));
  json_t *const heaviest = json_array_get(ranked, 0);
  json_object_del(heaviest, "live_bytes");
  json_object_del(heaviest, "off_heap_bytes");
  json_object_update(site, heaviest);
  json_object_del(site, key);
  json_decref(ranked);
}

/* A site is a function with its caller. It gets the line and the root that have most of it. */
static json_t *list_sites(const json_t *snapshot) {
  json_t *const table = json_object();
  size_t i = 0;
  json_t *stack = NULL, *site = NULL;
  json_array_foreach(ta_snapshot_lines(snapshot, "stack"), i, stack) {
    json_t *const blamed = json_object_get(stack, "blamed");
    if (ta_both_bytes(stack) == 0)
      continue;
    site = member_like(table, ta_string(blamed, "function"), ta_string(blamed, "caller"), blamed);
    add_bytes(site, stack);
    ta_number_add(site, "samples", ta_number(stack, "samples"));
    char *const line = ta_format("%lld", ta_number(blamed, "line"));
    add_bytes(member_like(ta_member(site, "lines"), line, ta_string(blamed, "via"), blamed), stack);
    free(line);
    json_t *const keeper = json_pack("{sO?}", "kept_by", json_object_get(stack, "root"));
    add_bytes(member_like(ta_member(site, "roots"), ta_string(stack, "root"), "", keeper), stack);
    json_decref(keeper);
  }
  json_t *const sites = by_bytes(table);
  json_array_foreach(sites, i, site) {
    keep_heaviest(site, "lines");
    keep_heaviest(site, "roots");
  }
  json_decref(table);
  return sites;
}

static json_t *number_of(json_t *place, json_t *numbers, json_t *frames) {
  char *const key = json_dumps(place, JSON_COMPACT);
  if (json_object_get(numbers, key) == NULL) {
    json_object_set_new(numbers, key, ta_json_count(json_array_size(frames)));
    json_array_append(frames, place);
  }
  json_t *const number = json_object_get(numbers, key);
  free(key);
  return number;
}

static void list_stacks(json_t *report, const json_t *snapshot) {
  json_t *const numbers = json_object(), *const frames = json_array(), *const stacks = json_array();
  size_t i = 0, depth = 0;
  json_t *stack = NULL, *place = NULL;
  json_array_foreach(ta_snapshot_lines(snapshot, "stack"), i, stack) {
    if (ta_both_bytes(stack) == 0)
      continue;
    json_t *const list = json_array();
    json_array_foreach(json_object_get(stack, "places"), depth, place) {
      json_array_append(list, number_of(place, numbers, frames));
    }
    json_t *const entry =
        json_pack("{so sO?}", "frames", list, "kept_by", json_object_get(stack, "root"));
    add_bytes(entry, stack);
    json_array_append_new(stacks, entry);
  }
  json_object_set_new(report, "frames", frames);
  json_object_set_new(report, "stacks", stacks);
  json_decref(numbers);
}

static json_t *blame_frames(const json_t *snapshot, const json_t *line) {
  json_t *const places = ta_places_of(snapshot, json_object_get(line, "frames"), true);
  json_t *const blamed = ta_place_to_blame(places);
  json_decref(places);
  return blamed;
}

/* flush_all, which runs at exit, makes a second block for each open channel, with no new buffer. */
static bool is_from_flush_all(const json_t *snapshot, const json_t *line) {
  json_t *const places = ta_places_of(snapshot, json_object_get(line, "frames"), false);
  const bool is_from =
      strcmp(ta_string(json_array_get(places, 0), "function"), "Stdlib.flush_all") == 0;
  json_decref(places);
  return is_from;
}

static json_t *list_undeclared(const json_t *snapshot) {
  json_t *const table = json_object();
  size_t i = 0;
  json_t *line = NULL;
  json_array_foreach(ta_snapshot_lines(snapshot, "undeclared"), i, line) {
    if (is_from_flush_all(snapshot, line))
      continue;
    json_t *const blamed = blame_frames(snapshot, line);
    json_object_set(blamed, "identifier", json_object_get(line, "identifier"));
    ta_number_add(
        member_like(table, ta_string(blamed, "function"), ta_string(line, "identifier"), blamed),
        "blocks", ta_number(line, "blocks"));
    json_decref(blamed);
  }
  json_t *const ranked = ta_ranked(table, "blocks", NULL);
  for (i = json_array_size(ranked); i-- > 0;) {
    line = json_array_get(ranked, i);
    if (*ta_string(line, "identifier") == '_' && ta_number(line, "blocks") < MANY_RUNTIME_BLOCKS &&
        strcmp(ta_string(line, "identifier"), "_final") != 0)
      json_array_remove(ranked, i);
  }
  json_decref(table);
  return ranked;
}

void ta_sites_report(json_t *report, const json_t *snapshot) {
  json_object_set_new(report, "sites", list_sites(snapshot));
  json_object_set_new(report, "undeclared", list_undeclared(snapshot));
  list_stacks(report, snapshot);
}

static void add_function(json_t *functions, const json_t *place, json_int_t bytes) {
  json_t *const sum = ta_member(functions, ta_string(place, "function"));
  json_object_set(sum, "function", json_object_get(place, "function"));
  ta_number_add(sum, "bytes", bytes);
}

/* Frees `functions`. */
static json_t *make_point(double at_s, json_int_t bytes, json_t *functions) {
  json_t *const sites = ta_first(ta_ranked(functions, "bytes", NULL), MOST_POINT_SITES);
  json_decref(functions);
  return json_pack("{sf sI so}", "at_s", at_s, "bytes", bytes, "sites", sites);
}

static json_t *point_of_report(const json_t *report) {
  json_t *const functions = json_object();
  size_t i = 0;
  const json_t *site = NULL;
  json_array_foreach(json_object_get(report, "sites"), i, site) {
    add_function(functions, site, ta_both_bytes(site));
  }
  return make_point(ta_figure(report, "at_s"), ta_both_bytes(report), functions);
}

static json_t *point_of_line(const json_t *line, json_t *blamed_by_id) {
  json_t *const functions = json_object();
  size_t i = 0;
  const json_t *id = NULL;
  json_array_foreach(json_object_get(line, "sites"), i, id) {
    char *const key = ta_format("%lld", json_integer_value(id));
    add_function(functions, json_object_get(blamed_by_id, key),
                 json_integer_value(json_array_get(json_object_get(line, "site_bytes"), i)));
    free(key);
  }
  return make_point(ta_figure(line, "at_ns") / 1e9, ta_number(line, "bytes"), functions);
}

json_t *ta_sites_timeline(const json_t *latest, const json_t *report) {
  json_t *const blamed_by_id = json_object(), *const points = json_array();
  size_t i = 0, earlier = 0;
  const json_t *line = NULL;
  json_array_foreach(ta_snapshot_lines(latest, "site"), i, line) {
    char *const key = ta_format("%lld", ta_number(line, "id"));
    json_object_set_new(blamed_by_id, key, blame_frames(latest, line));
    free(key);
  }
  json_array_foreach(ta_snapshot_lines(latest, "point"), i, line) {
    json_array_append_new(points, point_of_line(line, blamed_by_id));
    earlier += ta_figure(line, "at_ns") / 1e9 <= ta_figure(report, "at_s");
  }
  json_array_insert_new(points, earlier, point_of_report(report));
  json_decref(blamed_by_id);
  return points;
}
