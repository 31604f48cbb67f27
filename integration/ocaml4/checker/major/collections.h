/* The wrappers of the functions that walk OCaml 4's major heap.
 *
 * caml_major_collection_slice, caml_finish_major_cycle, caml_compact_heap and caml_finalise_heap
 * run the runtime's own between ta_collector_enter and ta_major_leave_collector. caml_gc_stat only
 * reads headers, so its wrapper just mutes Valgrind. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_COLLECTIONS_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECKER_MAJOR_COLLECTIONS_H

/* Makes a full check if the option check_every asks for one now, and calls ta_collector_leave. */
void ta_major_leave_collector(void);

#endif
