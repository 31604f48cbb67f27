/* What integration/common/checker/host.h asks of OCaml 5. The part about the minor heap is in
 * minor.c. */
#include "integration/common/checker/host.h"

#include "checker/symbols.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/young/area.h"
#include "integration/ocaml5/releases/differences.h"

const char *ta_host_phase_name(void) {
  if (!ta_marking_has_started())
    return ta_domain_state() != NULL && ta_domain_state()->sweeping_done != 0 ? "idle" : "sweeping";
  switch (caml_gc_phase) {
  case Phase_sweep_and_mark_main:
    return "sweeping and marking";
  case Phase_mark_final:
    return "marking for finalisers";
  case Phase_sweep_ephe:
    return "sweeping ephemerons, or ending a cycle";
  default:
    return "unknown";
  }
}

/* The cycle under way keeps whatever was alive when its marking began, so it takes a second one to
 * free all that is dead now. The second also compacts. */
void ta_host_collect_fully(void) {
  caml_finish_major_cycle(false);
  caml_finish_major_cycle(true);
}

static void visit_root(void *visit, value root, volatile value *place) {
  ((ta_root_visitor *)visit)(root, place);
}

void ta_host_each_global_root(ta_root_visitor *visit) {
  caml_scan_global_roots(visit_root, (void *)visit);
}

/* OCaml 5 keeps no table of the static data of plug-ins, so any address in a shared library is
 * given the benefit of the doubt. */
bool ta_host_is_outside(const void *address) {
  return !ta_area_holds(address) && !ta_major_holds(address) &&
         (ta_elf_object_of((uintptr_t)address) == NULL || ta_is_c_variable(address));
}

/* Each call from OCaml to C switches to the C stack, and pushes its return address just below that
 * stack's base. An ordinary call goes through caml_c_call, so the address is in the runtime. Only a
 * [@@noalloc] call is made by OCaml code itself. */
bool ta_host_entered_as_noalloc(void) {
  return ta_c_stack_base() != 0 && ta_is_ocaml_code(((const uintptr_t *)ta_c_stack_base())[-1]);
}
