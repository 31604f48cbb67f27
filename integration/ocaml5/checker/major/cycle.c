#include "integration/ocaml5/checker/major/cycle.h"

#include "checker/memcheck.h"
#include "integration/common/checker/access.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/host_major.h"
#include "integration/ocaml5/checker/major/quarantine.h"
#include "integration/ocaml5/checker/major/roots.h"
#include "integration/ocaml5/checker/shared_heap.h"

intnat treealloc_checker_sweep(struct caml_heap_state *heap, intnat work) {
  ta_memcheck_mute();
  const intnat left = ta_shared_heap_sweep(heap, work);
  ta_memcheck_unmute();
  return left;
}

void treealloc_checker_end_cycle(void) {
  ta_access_poll();
  ta_memcheck_mute();
  ta_collector.depth++;
  ta_full_check(true);
  ta_collection_note("major cycle", caml_major_cycles_completed + 1);
  ta_quarantine_take_dead();
  ta_check_global_roots();
  ta_collector_leave();
  caml_cycle_heap_from_stw_single();
}

void treealloc_checker_start_cycle(struct caml_heap_state *heap) {
  ta_memcheck_mute();
  ta_check_domain_roots();
  ta_shared_heap_start_cycle(heap);
  ta_memcheck_unmute();
}
