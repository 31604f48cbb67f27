/* From 5.4 on, caml_shutdown and an exit with OCAMLRUNPARAM=c finalise every custom block that is
 * still alive, and then take the major heap apart. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_RELEASES_FROM_5_4_CHECKER_CLEAN_UP_H
#define TREEALLOC_INTEGRATION_OCAML5_RELEASES_FROM_5_4_CHECKER_CLEAN_UP_H

#include "integration/common/family.h"

/* domain.o calls this in place of caml_adopt_all_orphan_heaps. It mutes Valgrind, because adoption
 * may write to free memory. */
TA_SHARED void treealloc_checker_adopt_all(struct caml_heap_state *heap);

/* domain.o calls this in place of caml_finalise_heap, when the last domain ends. It runs the
 * finalisers as the program's code, so that their faults are reported, and turns off every later
 * check. */
TA_SHARED void treealloc_checker_finalise_heap(void);

#endif
