/* Finds the OCaml code that has called the runtime, on OCaml 4. timer/sites.h has the contracts. */
#include "integration/ocaml4/timer/internals.h"
#include "timer/sites.h"

#include <string.h>

/* How far up the stack we look for a function outside the standard library. That is enough for the
 * recursion of Map or Set. A deeper one, as in List.map, gets no client. */
enum { MOST_FRAMES = 48 };

static bool is_bytecode(uintptr_t word) {
  return caml_find_code_fragment_by_pc((char *)word) != NULL;
}

uintptr_t ta_caller_pc(void) {
  if (!ta_is_native())
    return ta_bytecode_pc(Caml_state->extern_sp, Caml_state->stack_high, is_bytecode);
  return Caml_state->bottom_of_stack == NULL ? 0 : Caml_state->last_return_address;
}

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_standard(const char *function) {
  return starts_with(function, "Stdlib__") || starts_with(function, "Stdlib.") ||
         starts_with(function, "Camlinternal");
}

const char *ta_caller_client(void) {
  if (!ta_is_native())
    return NULL;
  uintnat pc = Caml_state->last_return_address;
  char *stack = Caml_state->bottom_of_stack;
  bool is_innermost = true;
  const frame_descr *previous = NULL;
  for (size_t i = 0; i < MOST_FRAMES; i++) {
    frame_descr *const frame = caml_next_frame_descriptor(&pc, &stack);
    if (frame != NULL && frame == previous)
      continue; /* a recursive call, of a function that we have just looked at */
    previous = frame;
    debuginfo inlined = frame == NULL ? NULL : caml_debuginfo_extract(frame);
    if (inlined == NULL)
      return NULL;
    for (; inlined != NULL; inlined = caml_debuginfo_next(inlined), is_innermost = false) {
      struct caml_loc_info place;
      caml_debuginfo_location(inlined, &place);
      if (!is_standard(place.loc_defname))
        return is_innermost ? NULL : place.loc_defname;
    }
  }
  return NULL;
}

void ta_caller_describe(struct ta_site *site) {
  if (!ta_is_native()) {
    ta_site_locate_bytecode(site, caml_start_code, caml_code_size);
    return;
  }
  ta_site_locate(site);
  uintnat pc = site->pc;
  char *stack = Caml_state->bottom_of_stack;
  frame_descr *const frame = caml_next_frame_descriptor(&pc, &stack);
  if (frame == NULL)
    return;
  struct caml_loc_info place;
  caml_debuginfo_location(caml_debuginfo_extract(frame), &place);
  if (place.loc_valid)
    ta_site_name(site, place.loc_defname, place.loc_filename, place.loc_lnum);
}
