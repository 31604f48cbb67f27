/* Which OCaml code has called the runtime. */
#include "integration/ocaml4/timer/view.h"
#include "integration/timer/sites.h"

/* The interpreter saves its place among the top few words of its stack. */
static uintptr_t bytecode_pc(void) {
  enum { SAVED_WORDS = 4 };
  const value *const top = Caml_state->extern_sp;
  for (const value *word = top; word < top + SAVED_WORDS && word < Caml_state->stack_high; word++)
    if (Is_block(*word) && caml_find_code_fragment_by_pc((char *)*word) != NULL)
      return (uintptr_t)*word;
  return 0;
}

uintptr_t ta_caller_pc(void) {
  if (!ta_is_native())
    return bytecode_pc();
  return Caml_state->bottom_of_stack == NULL ? 0 : Caml_state->last_return_address;
}

void ta_caller_describe(struct ta_site *site) {
  if (!ta_is_native()) {
    site->offset = site->pc - (uintptr_t)caml_start_code;
    if (site->offset <= caml_code_size)
      site->code_file = 0;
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
