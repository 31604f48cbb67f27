#include "command/heap/owners.h"

#include "command/base/terminal.h"
#include "command/base/text.h"
#include "command/heap/places.h"
#include "command/heap/shapes.h"
#include "command/time/names/names.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_USERS = 3, WORD_BYTES = 8 };

json_t *ta_owner_at(json_t *owners, json_int_t number) {
  return ta_member(owners, ta_label("%lld", number).text);
}

static const char *name_of(json_t *owners, json_int_t number) {
  return ta_string(ta_owner_at(owners, number), "name");
}

bool ta_owner_is(const json_t *owner, const char *kind) {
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
  const char *const what = ta_owner_is(owner, "frame")   ? "the frame of "
                           : ta_owner_is(owner, "fiber") ? "a fiber, in the frame of "
                                                         : "the C stub called by ";
  json_t *const places = ta_places_of(snapshot, json_object_get(owner, "frames"), false);
  json_t *const blamed = ta_place_to_blame(places);
  char *name = ta_format("%s%s", what, ta_string(blamed, "function"));
  if (!ta_owner_is(owner, "c_local") && *ta_string(blamed, "via") != '\0')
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
    last = ta_owner_at(owners, json_integer_value(number));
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
  if (ta_owner_is(owner, "global"))
    return name_global(snapshot, owner);
  if (ta_owner_is(owner, "bytecode_global"))
    return phrase("the globals of ", ta_name_of_bytecode_global(snapshot, a),
                  "constants of the bytecode");
  if (ta_owner_is(owner, "c_global"))
    return name_c_global(snapshot, owner);
  if (ta_owner_is(owner, "callback"))
    return ta_format("the callback \"%s\"", ta_string(owner, "text"));
  if (ta_owner_is(owner, "finaliser"))
    return phrase("the finaliser ", a == 0 ? NULL : ta_function_at(snapshot, a),
                  "values that wait for their finalisers");
  if (ta_owner_is(owner, "weak"))
    return ta_format("weak pointers or ephemerons under %s", name_of(owners, a));
  if (ta_owner_is(owner, "shared"))
    return name_shared(owners, owner);
  return json_object_get(owner, "frames") != NULL ? name_frame(snapshot, owner)
                                                  : ta_format("%s", ta_string(owner, "text"));
}

/* An owner's name may hold those of owners with lower numbers. */
void ta_owners_name(const json_t *snapshot, json_t *owners) {
  json_t *const ranked = ta_ranked(owners, "id", NULL);
  for (size_t i = json_array_size(ranked); i-- > 0;) {
    json_t *const owner = json_array_get(ranked, i);
    json_object_set_new(owner, "name", ta_json_take_text(make_name(snapshot, owners, owner)));
  }
  json_decref(ranked);
}
