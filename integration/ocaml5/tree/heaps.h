/* The heaps of a running program, which the files of this folder share.
 *
 * Between them those files define every function of the runtime's shared_heap.o. A linked program
 * has them in that object's place (linked/). `treealloc run` loads them beside it, and makes the
 * runtime's functions jump to them (../adopt/). */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TREE_HEAPS_H
#define TREEALLOC_INTEGRATION_OCAML5_TREE_HEAPS_H

#include "integration/ocaml5/backend.h"

/* Set up when the runtime asks for the first domain's heap. */
extern __attribute__((visibility("hidden"))) struct ta_world ta_world;

/* Adds what the sweeper has freed to this domain's figures. */
void ta_heaps_report_sweeping(struct ta_local *local);

/* How many empty slabs the pacing counts on top of this domain's real ones.
 *
 * The runtime scales the pressure of custom blocks by the heap's size. On the stock heap the first
 * domain starts with a pool for each of a dozen sizes. A smaller figure would pace a tiny heap
 * differently: too quickly for many small bigarrays, and on 5.5 too slowly for a few large ones. */
size_t ta_heaps_pretended_slabs(const struct ta_local *local);

/* Ends the program because the GC has no memory to go on with. */
_Noreturn void ta_heaps_out_of_memory(void);

#endif
