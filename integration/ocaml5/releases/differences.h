/* The small differences between the releases of OCaml 5, each behind one name, so that the
 * checker's logic needs no #if. Whatever needs a redirect or a source file of its own is in the
 * folders beside this file, of which the build takes those that apply: 5.3/, from-5.4/ and so on.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML5_RELEASES_DIFFERENCES_H
#define TREEALLOC_INTEGRATION_OCAML5_RELEASES_DIFFERENCES_H

#include "integration/ocaml5/runtime.h"

/* Frees `heap`, and leaves its blocks for the next domain that starts a cycle to adopt. */
static inline void ta_abandon_shared_heap(struct caml_heap_state *heap) {
#if OCAML_VERSION_MINOR < 4
  caml_teardown_shared_heap(heap);
#else
  caml_orphan_shared_heap(heap);
  caml_free_shared_heap(heap);
#endif
}

/* Whether the cycle's marking has begun. Before 5.5 it begins with the cycle. From 5.5 on, a cycle
 * first only sweeps, then idles until enough has been allocated, and marks after that. */
static inline bool ta_marking_has_started(void) {
#if OCAML_VERSION_MINOR < 5
  return true;
#else
  return caml_marking_started() != 0;
#endif
}

/* How many free slots of a pool begin at a slot with this header: 0 if that slot holds a block.
 * Before 5.5, each free slot has a zero header. From 5.5 on, only the first of a run of free slots
 * has a header, whose size field counts the others. */
static inline size_t ta_free_slots_from(ta_word header) {
#if OCAML_VERSION_MINOR < 5
  return header == 0 ? 1 : 0;
#else
  return ta_tag(header) == No_scan_tag && Has_status_hd(header, NOT_MARKABLE) ? ta_words(header)
                                                                              : 0;
#endif
}

/* What the domain that asks to stop the world runs before it interrupts the others. */
#if OCAML_VERSION_MINOR < 5
typedef void ta_leader_setup(caml_domain_state *leader);
#else
typedef void ta_leader_setup(caml_domain_state *leader, void *argument);
#endif

#endif
