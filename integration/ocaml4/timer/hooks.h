/* The timer's hooks on OCaml 4, which tell from the runtime's calls what the collector is doing.
 *
 * Minor collections and major slices have a hook at each end. An explicit collection (Gc.major,
 * Gc.full_major or Gc.compact) has none of its own, but each of its steps calls some hook:
 *
 *   it starts          its minor collection ends (decoy.h makes sure that there is one)
 *   a cycle starts     caml_scan_roots_hook is called with caml_darken
 *   sweeping starts    caml_major_gc_hook is called
 *   compaction starts  caml_scan_roots_hook is called with caml_invert_root
 *   it ends            a slice runs, as the runtime asks for one after every finished cycle
 *
 * An explicit collection is thus recognised afterwards. If one of the middle three happens outside
 * a slice, or a cycle has ended outside one, then the time since the last hook was the collector's
 * and not the program's. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_HOOKS_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_HOOKS_H

#include <stdbool.h>

void ta_hooks_install(void);

/* Call at exit: brings the record up to date. Returns true if no collection can be in progress, so
 * that the heap is safe to walk. */
bool ta_hooks_finish(void);

#endif
