/* Makes the report's roots from a snapshot's owners. Owners with the same name become one root. */
#include "command/heap/roots.h"

#include "command/base/text.h"
#include "command/heap/owners.h"
#include "command/heap/places.h"
#include "command/heap/shapes.h"
#include "timer/heap/standard.h"

#include <string.h>

enum { MOST_ALLOCATORS = 3 };

static void add_allocators(const json_t *snapshot, json_t *owners) {
  size_t i = 0;
  const char *key = NULL;
  json_t *stack = NULL, *owner = NULL;
  json_array_foreach(ta_snapshot_lines(snapshot, "stack"), i, stack) {
    json_t *const function = json_object_get(json_object_get(stack, "blamed"), "function");
    json_t *const sum = ta_member(ta_member(ta_owner_at(owners, ta_number(stack, "owner")), "sums"),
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
    json_t *const owner = ta_owner_at(owners, ta_number(line, "owner"));
    json_object_set_new(owner, "largest_group",
                        json_pack("{so sI sI}", "what",
                                  ta_json_take_text(ta_shape_of_group(snapshot, line)), "blocks",
                                  ta_number(line, "blocks"), "bytes", ta_number(line, "bytes")));
    json_object_set_new(owner, "path", json_array());
  }
  json_array_foreach(ta_snapshot_lines(snapshot, "step"), i, line) {
    json_t *const owner = ta_owner_at(owners, ta_number(line, "owner"));
    json_array_append_new(json_object_get(owner, "path"),
                          ta_json_take_text(ta_shape_of_step(snapshot, line)));
    const char *const maker =
        ta_function_of_frame(snapshot, json_array_get(json_object_get(line, "maker"), 0));
    if (is_bytecode && strchr(maker, '.') != NULL && !ta_is_standard_function(maker) &&
        (ta_owner_is(owner, "bytecode_global") || ta_owner_is(owner, "frame")))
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
    json_object_update(ta_owner_at(owners, ta_number(line, "id")), line);
  }
  add_allocators(snapshot, owners);
  add_paths(snapshot, owners);
  ta_owners_name(snapshot, owners);
  json_array_foreach(ta_snapshot_lines(snapshot, "owner"), i, line) {
    json_t *const owner = ta_owner_at(owners, ta_number(line, "id"));
    if (json_object_get(line, "blocks") == NULL)
      continue;
    char *name = ta_format("%s", ta_string(owner, "name"));
    if (!ta_owner_is(owner, "global") && json_object_get(owner, "definition") != NULL)
      ta_append(&name, ", chiefly ", ta_string(owner, "definition"));
    if (json_object_get(owner, "fibers_wait_in") != NULL)
      ta_append(&name, ", through fibers that wait in ", ta_string(owner, "fibers_wait_in"));
    merge(roots, name, owner);
    json_object_set_new(owner, "root", ta_json_take_text(name));
  }
  json_array_foreach(ta_snapshot_lines(snapshot, "stack"), i, line) {
    json_object_set(line, "root",
                    json_object_get(ta_owner_at(owners, ta_number(line, "owner")), "root"));
  }
  json_t *const ranked = ta_ranked(roots, "retained_bytes", NULL);
  json_decref(roots);
  json_decref(owners);
  return ranked;
}
