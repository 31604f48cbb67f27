/* A naive model of OCaml 5's major heap: a list of heaps, and a list of blocks that says who owns
 * each, what it holds and what colour it has. It knows nothing of where blocks ought to go.
 *
 * The harness acts as the runtime, and reports each event. When the real heaps disagree with the
 * model, the model calls model_fail. */
#ifndef TREEALLOC_FUZZ_DOMAINS_MODEL_MODEL_H
#define TREEALLOC_FUZZ_DOMAINS_MODEL_MODEL_H

#include "alloc/domains/world.h"
#include "fuzz/model/fail.h"

enum { MODEL_HEAPS = 8, MODEL_MOST_BLOCKS = 4096 };

/* The runtime's tags, and the field of a closure that is a header for pointers into it. */
enum { MODEL_CONT_TAG = 245, MODEL_CLOSURE_TAG = 247, MODEL_INFIX_FIELD = 2 };

enum model_kind {
  MODEL_RECORD,       /* has tag 0, like a hole */
  MODEL_FINALISED,    /* three words or more */
  MODEL_CLOSURE,      /* has an infix header, and five words or more */
  MODEL_CONTINUATION, /* has the colour of a hole while a marker scans it */
  MODEL_ABSTRACT,
  MODEL_SPARE_WORD, /* the last of a continuation that lost the race to be promoted */
};

struct model_block {
  ta_word *header; /* NULL if this entry is unused */
  size_t words;
  enum model_kind kind;
  enum ta_colour colour;
  struct model_heap *owner;
  bool is_reachable, was_finalised;
  bool was_met; /* by the walk of the present comparison */
};

struct model_heap {
  enum model_state {
    MODEL_UNUSED,
    MODEL_RUNNING,
    MODEL_ENDING, /* swept and still open, but takes no part in a new cycle */
    MODEL_ORPHAN,
  } state;
  struct ta_local *local;
  struct ta_figures unsampled;
  bool has_changed; /* by allocation or adoption, since its sweep began */
  /* The most that the fixed space can have allocated since then, and whether that had a giant. */
  size_t recent_words;
  bool has_recent_giant;
  size_t may_keep_words; /* in holes of that space whose slabs could go to the depot */
};

extern struct model {
  enum ta_colour marked, unmarked, dead;
  uint64_t allocations;
  size_t vanished_words; /* of the blocks that comparisons have found to be swept away */
  struct model_heap heaps[MODEL_HEAPS];
  size_t block_count; /* entries from here up are unused */
  size_t first_unused;
  struct model_block blocks[MODEL_MOST_BLOCKS];
} model;

/* The last input must have left no block. */
void model_init(void);

/* Whether `count` more blocks fit in the model. */
bool model_has_room(size_t count);

/* Records a new and reachable block, and writes its header and its contents. */
struct model_block *model_add(struct model_heap *owner, ta_word *header, size_t words,
                              enum model_kind kind, enum ta_colour colour);

/* Changes the colour of a block, in the heap too. */
void model_paint(struct model_block *block, enum ta_colour colour);

/* Records that a block has been copied to `header`. */
void model_move(struct model_block *block, ta_word *header);

/* Forgets a block that is no longer in its heap, and fails unless it was finalised if it had to be.
 */
void model_remove(struct model_block *block);

/* The block whose header is there, or NULL. */
struct model_block *model_block_at(const ta_word *header);

/* Fails unless the block has its header and its contents. Returns how many words that read. */
size_t model_check_contents(const struct model_block *block);

/* Gives all blocks of `other`, and its unsampled figures, to `heap`. */
void model_adopt(struct model_heap *heap, struct model_heap *other);

void model_add_figures(struct ta_figures *sum, struct ta_figures part);

/* Compares every heap and the depot with the model, and forgets the dead blocks that have been
 * swept away. Returns about how many words that read. */
size_t model_compare(struct ta_world *world);

#endif
