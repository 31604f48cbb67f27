#include "integration/ocaml5/releases/from-5.5/checker/marking.h"

#include "integration/common/checker/host_major.h"
#include "integration/common/checker/naked.h"
#include "integration/common/checker/old.h"
#include "integration/ocaml5/checker/major/roots.h"
#include "integration/ocaml5/releases/differences.h"

/* Blocks that were made since the cycle began are unmarked, so the marker will follow their fields
 * before any full check has seen them. */
static void check_for_naked_fields(ta_word *block) {
  if (!ta_major_is_scanned(block))
    return;
  for (size_t i = ta_first_value_word(block); i < ta_words(*block); i++)
    if (ta_is_naked(block[i]))
      ta_report_naked(block, block + i, 0, "");
}

/* Valgrind is muted already, as it is all through a minor collection. The runtime's function begins
 * with a barrier, so no domain starts to mark before all have been checked. */
void treealloc_checker_mark_roots(int domain_count, caml_domain_state **domains) {
  if (!ta_marking_has_started()) {
    Caml_global_barrier_if_final(domain_count) {
      ta_major_walk(check_for_naked_fields);
      ta_check_global_roots();
    }
    ta_check_domain_roots();
  }
  caml_mark_roots_stw(domain_count, domains);
}
