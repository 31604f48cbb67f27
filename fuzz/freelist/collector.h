/* A stand-in for the runtime's major collector. It calls the allocator as the runtime does, in the
 * same order and phases, and keeps the model told. The model says what is reachable. */
#ifndef TREEALLOC_FUZZ_FREELIST_COLLECTOR_H
#define TREEALLOC_FUZZ_FREELIST_COLLECTOR_H

#include "fuzz/freelist/harness.h"

#include <setjmp.h>

/* Where Out_of_memory lands. */
extern jmp_buf collector_handler;

/* Gives the runtime's globals the values that they have before there is a heap. */
void collector_reset(size_t increment_words, bool default_increment, size_t percent_free);

/* Makes the first chunk. */
void collector_start(size_t words);

/* Hands a chunk that has just joined the heap to caml_fl_add_blocks. */
void collector_add_hole(char *chunk);

/* Tells the model of the list of chunks, and checks the runtime's totals for it. */
void collector_note_chunks(void);

/* One call of caml_major_collection_slice. It moves on a phase, or sweeps `steps` headers or runs
 * with at most `allowance`. */
void collector_slice(size_t steps, size_t allowance);

/* These work outside any slice, as Gc.major does. */
void collector_reach_sweep(void);
void collector_finish_cycle(void);

/* Compacts, and frees the empty chunks but for those whose bit is in `kept`. */
void collector_compact(unsigned kept, intnat policy);

/* Compacts into one new chunk with `spare_words`, if there is memory for it. */
void collector_recompact(size_t spare_words);

/* Sweeps every block as dead, as caml_shutdown does. */
void collector_finalise_heap(void);

/* The runtime's own slice, under the name that the adapter gives it. */
void treealloc_stock_major_collection_slice(intnat work);

#endif
