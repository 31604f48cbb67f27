/* The snapshot's *owners* are its roots, and sets of roots that share something. Each gets an
 * object here, under its number. Those with the same name then become one root of the report. */
#include "command/heap/roots.h"

#include "command/base/terminal.h"
#include "command/base/text.h"
#include "command/heap/places.h"
#include "command/heap/shapes.h"
#include "command/time/names/names.h"
#include "timer/heap/standard.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_USERS = 3, MOST_ALLOCATORS = 3, WORD_BYTES = 8 };

static json_t *owner_at(json_t *owners, json_int_t number) {
  return ta_member(owners, ta_label("%lld", number).text);
}

static const char *name_of(json_t *owners, json_int_t number) {
  return ta_string(owner_at(owners, number), "name");
}

static bool is_kind(const json_t *owner, const char *kind) {
  return strcmp(ta_string(owner, "kind"), kind) == 0;
}

/* `before` and `text`, which is freed; or `otherwise` if that is NULL. */
static char *phrase(const char *before, char *text, const char *otherwise) {
  char *const whole = text == NULL ? ta_format("%s", otherwise) : ta_format("%s%s", before, text);
  free(text);
  return whole;
}

/* The code of a module's top level uses each of its globals, and is no clue. */
static char *list_users(const json_t *snapshot, const json_t *owner) {
  json_t *const seen = json_object();
  char *users = NULL;
  size_t i = 0;
  const json_t *address = NULL;
  json_array_foreach(json_object_get(owner, "users"), i, address) {
    json_t *const place = ta_place_of_code(snapshot, json_integer_value(address));
    const char *const name = ta_string(place, "function");
    if (strchr(name, '.') != NULL && !ta_is_top_level(name) &&
        json_object_get(seen, name) == NULL && json_object_size(seen) < MOST_USERS) {
      json_object_set(seen, name, json_true());
      ta_append(&users, ", ", name);
    }
    json_decref(place);
  }
  json_decref(seen);
  return users;
}

/* Without -g, inlined code bears the name of the function that it came from. So a definition counts
 * only if it is of the global's own module, or library. */
static char *name_global(const json_t *snapshot, json_t *owner) {
  const json_int_t module = ta_number(owner, "b");
  char *name = phrase("", ta_name_of_data(snapshot, module), "a module");
  char *const definition = ta_name_of_definition(ta_string(owner, "definition"));
  const size_t stem_bytes = strcspn(definition, ".");
  if (stem_bytes == strcspn(name, ".") && strncmp(name, definition, stem_bytes) == 0) {
    char *const anonymous = strstr(definition, ".(fun)");
    if (anonymous != NULL)
      *anonymous = '\0';
    free(name);
    return definition;
  }
  free(definition);
  json_object_del(owner, "file");
  json_object_del(owner, "line");
  ta_append(&name, TA_NAMELESS_GLOBAL,
            ta_label("%lld", (ta_number(owner, "a") - module) / WORD_BYTES).text);
  const bool is_closure = json_object_get(owner, "code") != NULL;
  char *const clue =
      is_closure ? ta_function_at(snapshot, ta_number(owner, "code")) : list_users(snapshot, owner);
  if (clue != NULL)
    ta_append(&name, is_closure ? ", a closure of " : ", used by ", clue);
  free(clue);
  return name;
}

static char *name_frame(const json_t *snapshot, json_t *owner) {
  const char *const what = is_kind(owner, "frame")   ? "the frame of "
                           : is_kind(owner, "fiber") ? "a fiber, in the frame of "
                                                     : "the C stub called by ";
  json_t *const places = ta_places_of(snapshot, json_object_get(owner, "frames"), false);
  json_t *const blamed = ta_place_to_blame(places);
  char *name = ta_format("%s%s", what, ta_string(blamed, "function"));
  if (!is_kind(owner, "c_local") && *ta_string(blamed, "via") != '\0')
    ta_append(&name, ", inside ", ta_string(blamed, "via"));
  json_object_set(owner, "file", json_object_get(blamed, "file"));
  json_object_set(owner, "line", json_object_get(blamed, "line"));
  json_decref(blamed);
  json_decref(places);
  return name;
}

/* Roots with one name count as one, so what only they share is that root's own. */
static char *name_shared(json_t *owners, json_t *owner) {
  json_t *const seen = json_object(), *last = NULL;
  char *names = NULL;
  size_t i = 0;
  const json_t *number = NULL;
  json_array_foreach(json_object_get(owner, "sharers"), i, number) {
    last = owner_at(owners, json_integer_value(number));
    if (json_object_get(seen, ta_string(last, "name")) == NULL)
      ta_append(&names, " and ", ta_string(last, "name"));
    json_object_set(seen, ta_string(last, "name"), json_true());
  }
  const bool has_more = ta_number(owner, "has_more_sharers") != 0;
  const bool is_one_root = json_object_size(seen) == 1 && !has_more;
  json_decref(seen);
  if (is_one_root) {
    json_object_set(owner, "kind", json_object_get(last, "kind"));
    json_object_set(owner, "file", json_object_get(last, "file"));
    json_object_set(owner, "line", json_object_get(last, "line"));
    return names;
  }
  if (has_more)
    ta_append(&names, " and ", "others");
  return phrase("shared by ", names, "shared");
}

/* Roots that C code keeps in allocated memory have no name. What they hold is the best clue. */
static char *name_c_global(const json_t *snapshot, const json_t *owner) {
  char *const variable = ta_name_of_data(snapshot, ta_number(owner, "a"));
  const char *const allocator =
      ta_string(json_array_get(json_object_get(owner, "allocated_by"), 0), "function");
  char *name = phrase("the C global root ", variable, "C global roots");
  if (variable == NULL && *allocator != '\0')
    ta_append(&name, " that hold data from ", allocator);
  return name;
}

static char *make_name(const json_t *snapshot, json_t *owners, json_t *owner) {
  const json_int_t a = ta_number(owner, "a");
  if (is_kind(owner, "global"))
    return name_global(snapshot, owner);
  if (is_kind(owner, "bytecode_global"))
    return phrase("the globals of ", ta_name_of_bytecode_global(snapshot, a),
                  "constants of the bytecode");
  if (is_kind(owner, "c_global"))
    return name_c_global(snapshot, owner);
  if (is_kind(owner, "callback"))
    return ta_format("the callback \"%s\"", ta_string(owner, "text"));
  if (is_kind(owner, "finaliser"))
    return phrase("the finaliser ", a == 0 ? NULL : ta_function_at(snapshot, a),
                  "values that wait for their finalisers");
  if (is_kind(owner, "weak"))
    return ta_format("weak pointers or ephemerons under %s", name_of(owners, a));
  if (is_kind(owner, "shared"))
    return name_shared(owners, owner);
  return json_object_get(owner, "frames") != NULL ? name_frame(snapshot, owner)
                                                  : ta_format("%s", ta_string(owner, "text"));
}

/* An owner's name may hold those of owners with lower numbers. */
static void add_names(const json_t *snapshot, json_t *owners) {
  json_t *const ranked = ta_ranked(owners, "id", NULL);
  for (size_t i = json_array_size(ranked); i-- > 0;) {
    json_t *const owner = json_array_get(ranked, i);
    json_object_set_new(owner, "name", ta_json_take_text(make_name(snapshot, owners, owner)));
  }
  json_decref(ranked);
}

static void add_allocators(const json_t *snapshot, json_t *owners) {
  size_t i = 0;
  const char *key = NULL;
  json_t *stack = NULL, *owner = NULL;
  json_array_foreach(ta_snapshot_lines(snapshot, "stack"), i, stack) {
    json_t *const function = json_object_get(json_object_get(stack, "blamed"), "function");
    json_t *const sum = ta_member(ta_member(owner_at(owners, ta_number(stack, "owner")), "sums"),
                                  json_string_value(function));
    json_object_set(sum, "function", function);
    ta_number_add(sum, "bytes", ta_both_bytes(stack));
  }
  json_object_foreach(owners, key, owner) {
    json_object_set_new(
        owner, "allocated_by",
        ta_first(ta_ranked(json_object_get(owner, "sums"), "bytes", NULL), MOST_ALLOCATORS));
  }
}

/* In bytecode, a block on the path that a top-level definition has made gives that one's name. */
static void add_paths(const json_t *snapshot, json_t *owners) {
  const bool is_bytecode = json_object_get(ta_snapshot_process(snapshot), "bytecode") != NULL;
  size_t i = 0;
  const json_t *line = NULL;
  json_array_foreach(ta_snapshot_lines(snapshot, "group"), i, line) {
    json_t *const owner = owner_at(owners, ta_number(line, "owner"));
    json_object_set_new(owner, "largest_group",
                        json_pack("{so sI sI}", "what",
                                  ta_json_take_text(ta_shape_of_group(snapshot, line)), "blocks",
                                  ta_number(line, "blocks"), "bytes", ta_number(line, "bytes")));
    json_object_set_new(owner, "path", json_array());
  }
  json_array_foreach(ta_snapshot_lines(snapshot, "step"), i, line) {
    json_t *const owner = owner_at(owners, ta_number(line, "owner"));
    json_array_append_new(json_object_get(owner, "path"),
                          ta_json_take_text(ta_shape_of_step(snapshot, line)));
    const char *const maker =
        ta_function_of_frame(snapshot, json_array_get(json_object_get(line, "maker"), 0));
    if (is_bytecode && strchr(maker, '.') != NULL && !ta_is_standard_function(maker) &&
        (is_kind(owner, "bytecode_global") || is_kind(owner, "frame")))
      json_object_set_new(owner, "definition", json_string(maker));
    char *const waiter = ta_fiber_waits_in(snapshot, line);
    if (waiter != NULL)
      json_object_set_new(owner, "fibers_wait_in", ta_json_take_text(waiter));
  }
}

/* The owners come largest first, and the first of a name gives the root its details. */
static void merge(json_t *roots, const char *name, json_t *owner) {
  static const char *const details[] = {"kind", "file",         "line",
                                        "path", "allocated_by", "largest_group"};
  json_t *const root = ta_member(roots, name);
  if (json_object_size(root) == 0) {
    json_object_set_new(root, "name", ta_json_text(name));
    json_object_set_new(root, "retained_bytes", json_integer(0));
    if (ta_number(owner, "line") == 0)
      json_object_del(owner, "line");
    for (size_t i = 0; i < sizeof details / sizeof *details; i++) {
      json_t *const detail = json_object_get(owner, details[i]);
      json_object_set(root, details[i], detail == NULL ? json_null() : detail);
    }
  }
  ta_number_add(root, "retained_bytes",
                ta_number(owner, "heap_bytes") + ta_number(owner, "off_heap_bytes"));
  ta_number_add(root, "off_heap_bytes", ta_number(owner, "off_heap_bytes"));
  ta_number_add(root, "blocks", ta_number(owner, "blocks"));
}

json_t *ta_roots_list(json_t *snapshot) {
  json_t *const owners = json_object(), *const roots = json_object();
  size_t i = 0;
  json_t *line = NULL;
  json_array_foreach(ta_snapshot_lines(snapshot, "owner"), i, line) {
    json_object_update(owner_at(owners, ta_number(line, "id")), line);
  }
  add_allocators(snapshot, owners);
  add_paths(snapshot, owners);
  add_names(snapshot, owners);
  json_array_foreach(ta_snapshot_lines(snapshot, "owner"), i, line) {
    json_t *const owner = owner_at(owners, ta_number(line, "id"));
    if (json_object_get(line, "blocks") == NULL)
      continue;
    char *name = ta_format("%s", name_of(owners, ta_number(line, "id")));
    if (!is_kind(owner, "global") && json_object_get(owner, "definition") != NULL)
      ta_append(&name, ", chiefly ", ta_string(owner, "definition"));
    if (json_object_get(owner, "fibers_wait_in") != NULL)
      ta_append(&name, ", through fibers that wait in ", ta_string(owner, "fibers_wait_in"));
    merge(roots, name, owner);
    json_object_set_new(owner, "root", ta_json_take_text(name));
  }
  json_array_foreach(ta_snapshot_lines(snapshot, "stack"), i, line) {
    json_object_set(line, "root",
                    json_object_get(owner_at(owners, ta_number(line, "owner")), "root"));
  }
  json_t *const ranked = ta_ranked(roots, "retained_bytes", NULL);
  json_decref(roots);
  json_decref(owners);
  return ranked;
}
