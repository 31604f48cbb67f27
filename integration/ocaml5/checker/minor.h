/* OCaml 5's minor heaps under the checker, and the checker's way into their collections.
 *
 * The runtime reserves one range of addresses for the minor heaps of all domains. The checker gives
 * it the area of integration/common/checker/young/ instead, in which each minor heap moves to fresh
 * addresses after each collection. This module also defines the two functions of
 * integration/common/checker/host.h that concern the minor heap. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_MINOR_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_MINOR_H

#include "integration/common/family.h"

/* domain.o calls this in place of caml_mem_map: as the runtime starts, and again, with the world
 * stopped, when a domain asks for a larger minor heap. Returns the area, made large enough. */
TA_SHARED void *treealloc_checker_reserve_minor_heaps(uintnat bytes, int reserve_only);

/* In place of caml_mem_commit, and of caml_mem_decommit and caml_mem_unmap. These do nothing,
 * because the checker decides which pages of the area are accessible. */
TA_SHARED void *treealloc_checker_keep_minor_heaps(void *start, uintnat bytes);
TA_SHARED void treealloc_checker_leave_minor_heaps(void *start, uintnat bytes);

/* In place of caml_memprof_set_trigger, which domain.o calls just after it has set up a minor heap.
 * Moves that heap to the domain's part of the area. */
TA_SHARED void treealloc_checker_new_minor_heap(caml_domain_state *domain);

/* minor_gc.o calls these in place of caml_ev_begin and caml_ev_end. The minor collector cannot be
 * wrapped, because its callers are in the same object file. But it announces each of its phases to
 * Runtime_events, on each domain, and the checker does its work at those announcements. */
TA_SHARED void treealloc_checker_minor_phase_starts(ev_runtime_phase phase);
TA_SHARED void treealloc_checker_minor_phase_ends(ev_runtime_phase phase);

#endif
