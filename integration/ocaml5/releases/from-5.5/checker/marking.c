#include "integration/ocaml5/releases/from-5.5/checker/marking.h"

#include "integration/ocaml5/checker/major/roots.h"
#include "integration/ocaml5/releases/differences.h"

/* Valgrind is muted already, as it is all through a minor collection. The runtime's function begins
 * with a barrier, so no domain starts to mark before all have been checked. */
void treealloc_checker_mark_roots(int domain_count, caml_domain_state **domains) {
  if (!ta_marking_has_started()) {
    if (domains[0] == Caml_state)
      ta_check_global_roots();
    ta_check_domain_roots();
  }
  caml_mark_roots_stw(domain_count, domains);
}
