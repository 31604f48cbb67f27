/* A naive model of the heap, for the unit tests and the fuzzer: a sorted array of the blocks that
 * are in use, each with the header and the contents that it must have. All other words must be
 * free.
 *
 * The model is independent of the allocator's index and of the runtime. The test that uses it acts
 * as the collector, and reports each event to it. When the real heap disagrees with the model, the
 * model calls model_fail. */
#ifndef TREEALLOC_FUZZ_MODEL_H
#define TREEALLOC_FUZZ_MODEL_H

#include "checker/invariants/invariants.h"
#include "fuzz/model/fail.h"

enum {
  MODEL_MAX_BLOCKS = 1024,
  MODEL_MAX_CHUNKS = 128,
  MODEL_DENSE_WORDS = 300, /* a larger block is filled only in places, and is not scanned */
};

enum model_kind { MODEL_RECORD, MODEL_STRING, MODEL_FINALISED, MODEL_CUSTOM, MODEL_FILLER };

struct model_block {
  ta_word *start;
  size_t words;
  enum model_kind kind;
  uint32_t id;
  bool black, reachable, finalised;
};

struct model {
  struct ta_custom_operations with_finaliser, without_finaliser;
  enum ta_cycle_phase phase; /* the test sets this and the sweeper's cursor */
  const ta_word *cursor;
  uint32_t next_id;
  size_t chunk_count, block_count;
  struct ta_chunk_view chunks[MODEL_MAX_CHUNKS];
  struct model_block blocks[MODEL_MAX_BLOCKS];
};

/* model.c: events. */

void model_init(struct model *model);

/* The heap now has these chunks, in address order. No block may have been lost with a chunk. */
void model_set_chunks(struct model *model, const struct ta_chunk_view *chunks, size_t count);

/* The chunk that holds `address`, or NULL. */
const struct ta_chunk_view *model_chunk_of(const struct model *model, const void *address);

/* The index of the first block at or above `address`, or block_count. */
size_t model_find(const struct model *model, const ta_word *address);

/* The header that a new block must have. Its colour depends on the GC's phase and on which side of
 * the sweeper's cursor the block lies. */
ta_word model_new_header(const struct model *model, const ta_word *start, size_t words,
                         enum model_kind kind);

/* Records and fills a new block, whose header is written. Returns its index. */
size_t model_add(struct model *model, ta_word *start, size_t words, enum model_kind kind);

/* Cuts a block after `words`. The rest becomes a new block of `kind`, as in unmarshalling, or for
 * MODEL_FILLER the black garbage that Obj.truncate leaves. */
void model_split(struct model *model, size_t index, size_t words, enum model_kind kind);

/* Blackens at most `count` reachable blocks. */
void model_mark(struct model *model, size_t count);

/* The sweeper has passed [from, to) in one step: its black blocks are white and its others free. */
void model_swept(struct model *model, const ta_word *from, const ta_word *to);

/* Overwrites the holes, and moves each block to the first of `chunks`, which may be in any order,
 * that has room. `used_words` receives how much of each is taken. */
void model_compact(struct model *model, const struct ta_chunk_view *chunks, size_t count,
                   size_t *used_words);

/* contents.c: what a block holds. */

unsigned model_tag(enum model_kind kind, size_t words);
ta_word model_header(const struct model_block *block);
void model_write(const struct model *model, const struct model_block *block);
void model_verify(const struct model *model, const struct model_block *block);

/* compare.c: the model against the heap. `tree` is NULL over the runtime's best-fit. */

struct ta_heap_view model_view(const struct model *model, const struct ta_heap *tree,
                               size_t free_words);

/* Runs the invariants, and checks that each word is either free or in an intact block. */
void model_compare(const struct model *model, const struct ta_heap *tree, size_t free_words);

/* policy.c: where a block has to go, found by walking the whole heap. */

/* The hole after `hole`, or the first for NULL. */
const ta_word *model_next_hole(const struct model *model, const ta_word *hole);

/* The lowest hole whose size is within the bounds, or NULL. */
const ta_word *model_lowest_hole(const struct model *model, size_t least_words, size_t most_words);

/* The answer that the policy in alloc/heap.h gives to a request. */
const ta_word *model_placement(const struct model *model, const struct ta_heap *tree, size_t words);

#endif
