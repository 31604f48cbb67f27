/* The heap's invariants, each a named check. The checker, the tests and the fuzzers all call these.
 *
 * They only read, they follow no pointer that they have not validated, and they end on any input.
 */
#ifndef TREEALLOC_CHECKER_INVARIANTS_INVARIANTS_H
#define TREEALLOC_CHECKER_INVARIANTS_INVARIANTS_H

#include "alloc/heap.h"

enum ta_invariant {
  TA_TILING,         /* "tiling": well-formed headers tile every chunk, and one is at the cursor */
  TA_COLOURS,        /* "colours": each block's colour suits the GC phase */
  TA_COALESCED,      /* "coalesced": no hole or (but at the cursor) fragment follows a hole */
  TA_FREE_TOTAL,     /* "free-total": the count of free words is the sum of the holes */
  TA_MEMBERSHIP,     /* "membership": each free block is in exactly one of a bucket, the tree, the
                        bump region and the quarantine, and nothing else is in them; the index
                        covers the chunks and no more */
  TA_ORDER,          /* "order": each list is in address order, and in its right place */
  TA_MAXIMA,         /* "maxima": each cached maximum, mask, lowest leaf and finger is right */
  TA_DANGLING_FIELD, /* "dangling-field": no live field points into free or dead space */
  TA_INTERIOR_FIELD, /* "interior-field": none points into a block, unless at an infix header */
};

const char *ta_invariant_name(enum ta_invariant invariant);

struct ta_violation {
  enum ta_invariant invariant;
  const void *address;     /* the word that is wrong */
  const ta_word *block;    /* the block that holds it, or NULL if it is outside the heap */
  const ta_word *previous; /* that block's neighbours in its chunk, where they are known, or NULL */
  const ta_word *next;
  char detail[160]; /* what was found and what was expected, as a clause */
};

/* In the order, and with the numbers, of the runtime's phases. */
enum ta_cycle_phase { TA_MARKING, TA_CLEANING, TA_SWEEPING, TA_IDLE };

struct ta_chunk_view {
  const ta_word *start;
  size_t words;
};

/* What the host knows of a block beyond its header. */
enum ta_role {
  TA_ORDINARY,
  TA_QUARANTINED, /* free, but held back from the allocator: white, with Abstract_tag */
  TA_RED_ZONE,    /* filler, of either colour, with Abstract_tag */
};

/* A block is live if it is neither free nor known to be dead. Only a sweep knows of dead blocks:
 * they are the white ones at or above the cursor, and their fields mean nothing. The black Abstract
 * block that Obj.truncate leaves, perhaps of one word, is in order in any phase. */
struct ta_heap_view {
  const struct ta_chunk_view *chunks; /* in address order */
  size_t chunk_count;
  enum ta_cycle_phase phase;
  const ta_word *cursor; /* when sweeping: the next header to sweep, or the end of a chunk */
  size_t free_words;     /* as the runtime sees it */
  /* The runtime's best-fit keeps some free blocks white, and counts them until a sweep starts. If
   * this is set, free_words is only an upper bound of the holes. */
  bool white_remnants;
  /* The tree, or NULL over another allocator, of which only the blocks can be checked: that leaves
   * out "coalesced", "order", "maxima", and "membership" but for the quarantine. */
  const struct ta_heap *tree;
  size_t quarantine_words;
  enum ta_role (*role)(const ta_word *block); /* NULL if all blocks are ordinary */
  /* If not NULL, this is called for each live field that points outside the chunks. That breaks no
   * invariant, but the host may have checks of its own. */
  void (*outside)(const ta_word *block, const ta_word *field);
  /* If not NULL, the bulk of the check is run through this, which must call `work(argument)`.
   * `work` calls no code of the host but `role`, so the checker can run it outside Valgrind. */
  void (*run)(void (*work)(void *argument), void *argument);
};

enum ta_verdict { TA_SOUND, TA_VIOLATED, TA_NO_MEMORY };

/* Checks everything, in time linear in the heap, and describes the first violation. It takes about
 * one bit for each word of the heap from calloc. */
enum ta_verdict ta_check_heap(const struct ta_heap_view *view, struct ta_violation *violation);

#endif
