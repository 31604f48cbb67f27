/* A stand-in for the runtime's major collector. It calls the allocator as the runtime does, in the
 * same order and phases, and reports each event to the model. It traces no pointers: it marks the
 * blocks that the model lists as reachable. */
#ifndef TREEALLOC_FUZZ_FREELIST_COLLECTOR_H
#define TREEALLOC_FUZZ_FREELIST_COLLECTOR_H

#include "fuzz/freelist/harness.h"

#include <setjmp.h>

/* caml_raise_out_of_memory jumps here. */
extern jmp_buf collector_handler;

/* Gives the runtime's globals the values that they have before there is a heap. */
void collector_reset(size_t increment_words, bool default_increment, size_t percent_free);

/* Makes the first chunk. */
void collector_start(size_t words);

/* Hands a chunk that has just joined the heap to caml_fl_add_blocks. */
void collector_add_hole(char *chunk);

/* Gives the model the current list of chunks, and checks the runtime's counts of chunks and of heap
 * words against that list. */
void collector_note_chunks(void);

/* The size of a heap that shrinks only when it is compacted. */
size_t collector_stock_words(void);

/* One call of caml_major_collection_slice. Outside the sweep it moves to the next phase. In the
 * sweep it takes `steps` steps, each over one block or one run of dead blocks, with the heap's
 * sweep_allowance (see alloc/sweep.h) limited to `allowance`. */
void collector_slice(size_t steps, size_t allowance);

/* These two run the collector outside any slice, as Gc.major does. */
void collector_reach_sweep(void);
void collector_finish_cycle(void);

/* Compacts, and frees each chunk that is left empty, unless bit (its index % 8) of `kept` is
 * set. */
void collector_compact(unsigned kept, intnat policy);

/* Compacts into one new chunk that holds the live blocks and `spare_words` more. Does nothing if
 * there is no memory for the chunk. */
void collector_recompact(size_t spare_words);

/* Sweeps every block as dead, as caml_shutdown does. */
void collector_finalise_heap(void);

/* Stands in for the runtime's caml_major_collection_slice, which the adapter wraps and calls by
 * this name. */
void treealloc_stock_major_collection_slice(intnat work);

#endif
