#include "integration/common/heap/globals.h"

#include "timer/heap/frames.h"
#include "timer/heap/roots.h"

static TA_ARRAY(const char *) callback_names;
static struct ta_table callbacks, descriptions; /* from a place to its text */
static struct ta_table fields;                  /* the places of modules' fields */

static struct ta_key key_of(const volatile value *place) {
  return (struct ta_key){.a = (uintptr_t)place};
}

/* The first argument is the root's place in some releases and its value in others. */
static void note_callback(value *unused, const char *name) {
  (void)unused;
  TA_PUSH(callback_names, name);
}

void ta_globals_start(void) {
  caml_iterate_named_values((caml_named_action)note_callback);
  for (size_t i = 0; i < callback_names.count; i++)
    *ta_table_at(&callbacks, key_of(caml_named_value(callback_names.items[i]))) =
        (uintptr_t)callback_names.items[i];
  if (ta_is_native() || ta_host_block((uintptr_t)caml_global_data) == 0)
    return;
  for (mlsize_t i = 0; i < Wosize_val(caml_global_data); i++)
    ta_roots_add(TA_RANK_GLOBALS, (uintptr_t)Field(caml_global_data, i), TA_ROOT_BYTECODE_GLOBAL, i,
                 0);
  ta_globals_describe(&caml_global_data, "the table of bytecode's globals");
  ta_globals_add_registered(&caml_global_data);
}

void ta_globals_describe(const volatile value *place, const char *text) {
  *ta_table_at(&descriptions, key_of(place)) = (uintptr_t)text;
}

/* A header lies between any two modules. */
void ta_globals_add_field(const volatile value *place) {
  static uintptr_t module, expected;
  const uintptr_t field = (uintptr_t)*place;
  if ((uintptr_t)place != expected)
    module = (uintptr_t)place;
  *ta_table_at(&fields, key_of(place)) = true;
  expected = (uintptr_t)(place + 1);
  ta_roots_add(TA_RANK_GLOBALS, field, TA_ROOT_GLOBAL, (uintptr_t)place, module);
}

bool ta_globals_is_field(uintptr_t address) {
  return ta_table_get(&fields, (struct ta_key){.a = address}) != 0;
}

void ta_globals_add_registered(const volatile value *place) {
  const uintptr_t field = (uintptr_t)*place, address = (uintptr_t)place;
  const uintptr_t name = ta_table_get(&callbacks, key_of(place));
  const uintptr_t text = ta_table_get(&descriptions, key_of(place));
  if (text != 0)
    ta_globals_add_other(*place, (const char *)text);
  else if (name != 0)
    ta_roots_add(TA_RANK_C_GLOBALS, field, TA_ROOT_CALLBACK, name, 0);
  else
    ta_roots_add(TA_RANK_C_GLOBALS, field, TA_ROOT_C_GLOBAL, ta_is_static(address) ? address : 0,
                 0);
}

void ta_globals_add_finaliser(value field) {
  const uintptr_t block = ta_host_block((uintptr_t)field);
  if (block == 0)
    return;
  const struct ta_shape shape = ta_host_shape(block);
  ta_roots_add(TA_RANK_OTHERS, block, TA_ROOT_FINALISER,
               shape.form == TA_FORM_CLOSURE ? shape.detail : 0, 0);
}

void ta_globals_add_other(value field, const char *text) {
  ta_roots_add(TA_RANK_OTHERS, (uintptr_t)field, TA_ROOT_RUNTIME, (uintptr_t)text, 0);
}

void ta_globals_each_ephemeron(value first,
                               void (*visit)(uintptr_t block, struct ta_fields fields)) {
  for (value block = first; block != 0; block = Field(block, CAML_EPHE_LINK_OFFSET)) {
    const uintptr_t *const start = (const uintptr_t *)block;
    visit((uintptr_t)block,
          (struct ta_fields){start + CAML_EPHE_DATA_OFFSET, start + Wosize_val(block)});
  }
}
