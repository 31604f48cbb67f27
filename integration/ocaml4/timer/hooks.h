/* The timer's hooks on OCaml 4.
 *
 * Minor collections and slices have a hook at each end. An explicit collection has none of its own,
 * but every step of it shows:
 *
 *   it starts          as its minor collection ends (decoy.h sees to it that there is one)
 *   a cycle starts     caml_scan_roots_hook, with caml_darken
 *   sweeping starts    caml_major_gc_hook
 *   compaction starts  caml_scan_roots_hook, with caml_invert_root
 *   it ends            with the slice that every finished cycle asks for
 *
 * So one of the middle three outside a slice, or a cycle that has ended outside one, reveals that
 * the time since the last hook was the collector's. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TIMER_HOOKS_H
#define TREEALLOC_INTEGRATION_OCAML4_TIMER_HOOKS_H

#include <stdbool.h>

void ta_hooks_install(void);

/* At exit: brings the record up to date. Returns whether the collector is known to be at rest. */
bool ta_hooks_finish(void);

#endif
