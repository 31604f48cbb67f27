/* What integration/common/checker/host.h asks of OCaml 4, but for the minor heap. */
#include "integration/common/checker/host.h"

#include "integration/common/arch/machine.h"
#include "integration/common/arch/thunks.h"
#include "integration/common/checker/code.h"
#include "integration/common/family.h"

const char *ta_host_phase_name(void) {
  static const char *const names[] = {[Phase_mark] = "marking",
                                      [Phase_clean] = "cleaning, or starting to sweep",
                                      [Phase_sweep] = "sweeping",
                                      [Phase_idle] = "idle"};
  return caml_gc_phase >= 0 && caml_gc_phase <= Phase_idle ? names[caml_gc_phase] : "unknown";
}

/* The second cycle frees what died while the first was under way. */
void ta_host_collect_fully(void) {
  caml_empty_minor_heap();
  if (caml_gc_phase != Phase_idle)
    caml_finish_major_cycle();
  caml_finish_major_cycle();
  caml_compact_heap(-1);
}

static ta_root_visitor *root_visitor;

static void visit_root(value root, value *place) {
  root_visitor(root, place);
}

void ta_host_each_global_root(ta_root_visitor *visit) {
  root_visitor = visit;
  caml_scan_global_roots(visit_root);
}

/* OCaml's page table classifies whole pages, and a C variable can share a page with OCaml's
 * static data. */
bool ta_host_is_outside(const void *address) {
  const int place = caml_page_table_lookup((void *)address);
  return place == Not_in_heap || (place == In_static_data && ta_is_c_variable(address));
}

/* An ordinary call goes through caml_c_call, which saves the stack pointer and the return
 * address in Caml_state. A [@@noalloc] call does not, so Caml_state still describes an earlier
 * call. That shows if the saved place on the stack is no longer in use, or holds something else
 * by now. */
bool ta_host_entered_as_noalloc(void) {
  if (!ta_is_native() || Caml_state->bottom_of_stack == NULL)
    return false;
  const uintptr_t *slot = ta_return_slot(Caml_state->bottom_of_stack);
  return (const void *)slot < __builtin_frame_address(0) ||
         (*slot != Caml_state->last_return_address && *slot != (uintptr_t)ta_stub_return);
}
