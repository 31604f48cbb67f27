#include "command/heap/places.h"

#include "command/base/terminal.h"
#include "command/base/text.h"
#include "command/heap/symbols.h"
#include "command/time/names/shelf.h"
#include "timer/heap/standard.h"

#include <stdlib.h>

static const char unknown[] = "(unknown)";

static json_t *make_place(char *function, const char *file, json_int_t line) {
  const bool has_line = file != NULL && *file != '\0' && line > 0;
  return json_pack("{so so so}", "function",
                   function == NULL ? json_string(unknown) : ta_json_take_text(function), "file",
                   ta_json_text(has_line ? file : NULL), "line",
                   ta_json_if(has_line, json_integer(line)));
}

/* The ELF object that holds `*address`, which becomes an address in that file; or NULL. */
static const char *object_at(const json_t *snapshot, json_int_t *address) {
  size_t i = 0;
  const json_t *segment = NULL;
  json_array_foreach(ta_snapshot_lines(snapshot, "segment"), i, segment) {
    if (*address < ta_number(segment, "start") || *address >= ta_number(segment, "end"))
      continue;
    *address -= ta_number(segment, "base");
    const char *const path = ta_string(segment, "path");
    return *path != '\0' ? path : ta_string(ta_snapshot_process(snapshot), "executable");
  }
  return NULL;
}

static const char *bytecode_of(const json_t *snapshot) {
  return json_string_value(json_object_get(ta_snapshot_process(snapshot), "bytecode"));
}

static json_t *place_of_return(const json_t *snapshot, json_int_t address) {
  const char *const bytecode = bytecode_of(snapshot);
  const char *const path = bytecode != NULL ? bytecode : object_at(snapshot, &address);
  const struct ta_place found =
      path == NULL || address == 0
          ? (struct ta_place){0}
          : ta_names_find(ta_shelf_names(path, bytecode == NULL), (uint64_t)address);
  json_t *const place = make_place(found.function, found.file, (json_int_t)found.line);
  free(found.file);
  return place;
}

static struct ta_label key_of(json_int_t number) {
  return ta_label("%lld", number);
}

static json_t *look_up(const json_t *snapshot, const char *table, json_int_t number) {
  return json_object_get(json_object_get(snapshot, table), key_of(number).text);
}

/* The source calls an operator `M.N.(+.)`, and its symbol is `M.+.`. */
static bool is_symbol_of_operator(const char *symbol, const char *name) {
  const char *const opening = strrchr(name, '(');
  const size_t bytes = opening == NULL ? 0 : strcspn(opening + 1, ")");
  if (bytes == 0 || bytes >= strlen(symbol))
    return false;
  const size_t module_bytes = strlen(symbol) - bytes;
  return opening[bytes + 1] == ')' && opening[bytes + 2] == '\0' &&
         symbol[module_bytes - 1] == '.' && strncmp(symbol, name, module_bytes) == 0 &&
         strncmp(symbol + module_bytes, opening + 1, bytes) == 0;
}

/* Whether a symbol stands for the function that the source calls `name`. A symbol leaves out the
 * submodules, and has a suffix if its function has optional arguments or no name. */
static bool is_symbol_of(const char *symbol, const char *name) {
  const char *const last = strrchr(symbol, '.'), *const name_last = strrchr(name, '.');
  if (is_symbol_of_operator(symbol, name))
    return true;
  if (last == NULL || name_last == NULL || strncmp(symbol, name, (size_t)(last - symbol)) != 0)
    return false;
  const char *const stem = strcmp(name_last, ".(fun)") == 0 ? ".fun_" : name_last;
  return strncmp(last, stem, strlen(stem)) == 0 &&
         (stem != name_last || strcmp(last + strlen(stem), "_inner") == 0 ||
          last[strlen(stem)] == '\0');
}

json_t *ta_place_of_code(const json_t *snapshot, json_int_t address) {
  json_t *const place = place_of_return(snapshot, address + (bytecode_of(snapshot) == NULL));
  char *const name =
      ta_name_of_definition(ta_string(look_up(snapshot, "codes", address), "name_after"));
  if (is_symbol_of(ta_string(place, "function"), name))
    json_object_set_new(place, "function", ta_json_text(name));
  free(name);
  return place;
}

static void index_lines(json_t *snapshot, const char *kind, const char *key, const char *table) {
  size_t i = 0;
  json_t *line = NULL;
  json_array_foreach(ta_snapshot_lines(snapshot, kind), i, line) {
    json_object_set(ta_member(snapshot, table), key_of(ta_number(line, key)).text, line);
  }
}

void ta_places_find(json_t *snapshot) {
  json_t *const table = ta_member(snapshot, "places");
  index_lines(snapshot, "code", "address", "codes");
  index_lines(snapshot, "call", "id", "calls");
  size_t i = 0;
  const json_t *line = NULL;
  json_array_foreach(ta_snapshot_lines(snapshot, "frame"), i, line) {
    const struct ta_label key = key_of(ta_number(line, "id"));
    if (json_object_get(table, key.text) == NULL)
      json_object_set_new(table, key.text, json_array());
    json_array_append_new(json_object_get(table, key.text),
                          json_object_get(line, "function") == NULL
                              ? place_of_return(snapshot, ta_number(line, "address"))
                              : make_place(ta_name_of_definition(ta_string(line, "function")),
                                           ta_string(line, "file"), ta_number(line, "line")));
  }
}

static const char *function_at(const json_t *places, size_t index) {
  return json_string_value(json_object_get(json_array_get(places, index), "function"));
}

bool ta_is_top_level(const char *symbol) {
  const char *const last = strrchr(symbol, '.');
  return last != NULL && strcmp(last, ".entry") == 0;
}

/* Adds the function that `call` goes to, unless that is the last of `places` already. A module's
 * top level makes no tail call, and has its definitions' names there. */
static void add_callee(const json_t *snapshot, json_t *call, json_t *places) {
  if (json_object_get(call, "place") == NULL)
    json_object_set_new(call, "place", ta_place_of_code(snapshot, ta_number(call, "callee")));
  json_t *const place = json_object_get(call, "place");
  const char *const callee = ta_string(place, "function");
  const char *const inner = function_at(places, json_array_size(places) - 1);
  if (strchr(callee, '.') != NULL && !ta_is_top_level(callee) && strcmp(callee, inner) != 0 &&
      !is_symbol_of(callee, inner) && !is_symbol_of(inner, callee))
    json_array_append(places, place);
}

json_t *ta_places_of(const json_t *snapshot, const json_t *frames, bool is_chain) {
  json_t *const places = json_array();
  size_t i = 0;
  const json_t *frame = NULL;
  json_array_foreach(frames, i, frame) {
    json_t *const call = look_up(snapshot, "calls", json_integer_value(frame));
    if (is_chain && call != NULL && json_array_size(places) > 0)
      add_callee(snapshot, call, places);
    json_array_extend(places, look_up(snapshot, "places", json_integer_value(frame)));
  }
  return places;
}

const char *ta_function_of_frame(const json_t *snapshot, const json_t *frame) {
  const json_t *const places = look_up(snapshot, "places", json_integer_value(frame));
  return ta_string(json_array_get(places, json_array_size(places) - 1), "function");
}

/* The first function from `index` on that is the program's own, and is not called `other`. The
 * runtime's own code has C's names. */
static size_t find_own(const json_t *places, size_t index, const char *other) {
  for (const char *name; (name = function_at(places, index)) != NULL; index++)
    if (!ta_is_standard_function(name) && strncmp(name, "caml_", strlen("caml_")) != 0 &&
        strcmp(name, other) != 0)
      break;
  return index;
}

json_t *ta_place_to_blame(const json_t *places) {
  size_t own = find_own(places, 0, "");
  own = own == json_array_size(places) ? 0 : own;
  json_t *const blamed = json_array_size(places) == 0
                             ? make_place(ta_format("(the runtime)"), NULL, 0)
                             : json_copy(json_array_get(places, own));
  const size_t caller = find_own(places, own + 1, ta_string(blamed, "function"));
  json_object_set_new(blamed, "caller", ta_json_text(function_at(places, caller)));
  json_object_set_new(blamed, "via", ta_json_text(own == 0 ? NULL : function_at(places, own - 1)));
  return blamed;
}

char *ta_name_of_data(const json_t *snapshot, json_int_t address) {
  const char *const path = object_at(snapshot, &address);
  return path == NULL ? NULL : ta_symbol_of_data(path, (uint64_t)address);
}

char *ta_name_of_bytecode_global(const json_t *snapshot, json_int_t number) {
  const char *const path = bytecode_of(snapshot);
  return path == NULL ? NULL : ta_symbol_of_global(path, (uint64_t)number);
}
