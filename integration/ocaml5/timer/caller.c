/* Finds the OCaml code that has called the runtime, on OCaml 5. timer/sites.h has the contracts. */
#include "integration/ocaml5/timer/internals.h"
#include "timer/sites.h"

static bool is_bytecode(uintptr_t word) {
  return caml_find_code_fragment_by_pc((char *)word) != NULL;
}

uintptr_t ta_caller_pc(void) {
  struct stack_info *const stack = Caml_state->current_stack;
  if (stack == NULL)
    return 0;
  if (!ta_is_native())
    return ta_bytecode_pc(stack->sp, Stack_high(stack), is_bytecode);
  char *frame = NULL;
  uintnat pc = 0;
  caml_get_stack_sp_pc(stack, &frame, &pc);
  return frame < (char *)Stack_high(stack) ? pc : 0;
}

const char *ta_caller_client(void) {
  return NULL;
}

void ta_caller_describe(struct ta_site *site) {
  if (!ta_is_native()) {
    ta_site_locate_bytecode(site, caml_start_code, caml_code_size);
    return;
  }
  ta_site_locate(site);
  frame_descr *const frame = caml_find_frame_descr(caml_get_frame_descrs(), site->pc);
  if (frame == NULL || frame_return_to_C(frame))
    return;
  struct caml_loc_info place;
  caml_debuginfo_location(caml_debuginfo_extract(frame), &place);
  if (place.loc_valid)
    ta_site_name(site, place.loc_defname, place.loc_filename, place.loc_start_lnum);
}
