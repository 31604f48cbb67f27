/* Our marker on OCaml 5 (the loop is in integration/common/tree/marking.h). As the marking part of
 * a slice begins, it does nearly all of that work, and takes it off the slice. It does so only
 * while the process has one domain: several share one count of work, which only the runtime can
 * change.
 *
 * Nothing is freed while marking lasts, so the heap peaks when it ends. From 5.5 on, a cycle sweeps
 * before it takes its snapshot, and then marking sooner lowers the peak. Such brisk marking hides
 * its extra work from the runtime, and reveals it as if it were part of the next sweep. So cycles
 * come as often as they would without it, and less of each is spent marking.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TREE_MARKER_H
#define TREEALLOC_INTEGRATION_OCAML5_TREE_MARKER_H

#include "integration/ocaml5/runtime.h"

void ta_marker_start(bool is_brisk);

/* Notes the runtime's count of the work that has been done, as a slice begins. */
void ta_marker_begin_slice(uintnat work_words);

/* The sweeper has done `done_words`, which are fewer than its budget only if it has finished.
 * Returns the work to report for that. */
size_t ta_marker_after_sweeping(size_t done_words, size_t budget_words);

/* Call it just before the runtime's marker starts on a slice. */
void ta_marker_work(void);

/* Call it as a cycle ends. If that was forced, the runtime may be about to forget all the work so
 * far. Our marking must not reach it afterwards, or the next cycle would start late. */
void ta_marker_end_cycle(void);

#endif
