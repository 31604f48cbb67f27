/* Shorter pauses: a long major slice is done in parts.
 *
 * The runtime does one slice for each minor collection, when the minor heap is half full. We hold
 * back most of a long slice's work, and set the runtime's trigger again for each further part:
 *
 *    minor heap   |-----------------------x-----x-----x-----x-----|     allocation runs right
 *                                       part 1  2     3     4     minor collection
 *
 * So all the work is done before anything more is promoted, and the pacing stays the runtime's. If
 * a part is missed, the runtime still counts its work as due, and the next slice does it. Like our
 * marker, this is only for a process with one domain. A small heap's slices stay whole. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TREE_SLICES_H
#define TREEALLOC_INTEGRATION_OCAML5_TREE_SLICES_H

#include "integration/ocaml5/runtime.h"

/* See the file `shortcuts.redirects`. */
TA_SHARED __typeof__(caml_handle_gc_interrupt) treealloc_handle_gc_interrupt;

/* Call it as a slice begins, with the runtime's count of the work that has been done. It lowers
 * the slice's target if further parts can follow. */
void ta_slices_hold_back(uintnat work_words);

#endif
