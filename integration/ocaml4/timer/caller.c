/* Which OCaml code has called the runtime. */
#include "integration/ocaml4/timer/view.h"
#include "integration/timer/sites.h"

static bool is_bytecode(uintptr_t word) {
  return caml_find_code_fragment_by_pc((char *)word) != NULL;
}

uintptr_t ta_caller_pc(void) {
  if (!ta_is_native())
    return ta_bytecode_pc(Caml_state->extern_sp, Caml_state->stack_high, is_bytecode);
  return Caml_state->bottom_of_stack == NULL ? 0 : Caml_state->last_return_address;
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
