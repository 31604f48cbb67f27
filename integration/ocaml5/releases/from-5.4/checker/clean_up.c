#include "integration/ocaml5/releases/from-5.4/checker/clean_up.h"

#include "checker/history.h"
#include "checker/memcheck.h"
#include "integration/common/checker/access.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/finalisers.h"
#include "integration/common/checker/host_major.h"

void treealloc_checker_adopt_all(struct caml_heap_state *heap) {
  ta_memcheck_mute();
  caml_adopt_all_orphan_heaps(heap);
  ta_memcheck_unmute();
}

/* The new tag keeps the runtime from finalising the block a second time. */
static void finalise(ta_word *block) {
  if (ta_history_state(block) != TA_LIVE || ta_tag(*block) != Custom_tag)
    return;
  ta_run_finaliser(block);
  ta_major_check_block(block, 0);
  *block = ta_header(ta_words(*block), ta_colour(*block), Abstract_tag);
}

/* The domain has just finished a major cycle, so the full check need not be made again. */
void treealloc_checker_finalise_heap(void) {
  ta_access_poll();
  ta_memcheck_mute();
  ta_collector.depth++;
  ta_checker.shut_down = true;
  ta_major_walk(finalise);
  caml_finalise_heap();
  ta_collector_leave();
}
