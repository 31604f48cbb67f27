/* The loop of our marker, which works on the runtime's own mark stack and leaves it valid. So the
 * runtime's marker can take over at any time, and still does all that is rare: roots, ephemerons,
 * continuations, a full stack, and the end of the phase.
 *
 * Marking waits for memory, so a block is not visited when it is found. It is prefetched and put in
 * a queue, which is kept long enough for it to have arrived when its turn comes:
 *
 *    mark stack  --fields-->  queue  -->  mark the block  --fields of a small one-->  queue
 *        ^                                      |
 *        '------------- a large one ------------'
 *
 * Only one thread may be running OCaml code or marking, so headers are written with plain stores.
 *
 * A family's marker.c includes this file, and defines `struct ta_marker` and the functions below.
 */
#ifndef TREEALLOC_INTEGRATION_COMMON_TREE_MARKING_H
#define TREEALLOC_INTEGRATION_COMMON_TREE_MARKING_H

#include "alloc/block.h"

struct ta_marker;

struct ta_fields {
  const ta_word *start, *end;
};

/* Whether a field points to a block that may need marking. */
static inline bool ta_marker_follows(const struct ta_marker *marker, ta_word field);

static inline bool ta_marker_stack_is_empty(const struct ta_marker *marker);

/* Takes the first `most` fields, or all, from the top entry of the mark stack. */
static inline struct ta_fields ta_marker_pop(struct ta_marker *marker, size_t most);

/* Pushes the words of a block from number `first` to below `words`. False if only the runtime can,
 * as when the stack is full. */
static inline bool ta_marker_push(struct ta_marker *marker, const ta_word *block, size_t first,
                                  size_t words);

/* For a tag of TA_FIRST_RARE_TAG or more that is scanned: the number of the block's first word that
 * may hold a value, or 0 if only the runtime can mark the block. */
static inline size_t ta_marker_first_word(const ta_word *block, unsigned tag);

/* Has the runtime mark a block, and push its fields. */
static inline void ta_marker_hand_over(struct ta_marker *marker, ta_word pointer);

enum {
  TA_FIRST_RARE_TAG = 245,
  TA_QUEUE_SIZE = 256,
  TA_QUEUE_WANTED = 64, /* about as many misses as a processor can have under way */
  TA_QUEUE_BATCH = 32,  /* the most fields that are scanned in one step */
  TA_AHEAD_WORDS = 128, /* blocks that were promoted together tend to be marked together */
  TA_AHEAD_BYTES = TA_AHEAD_WORDS * sizeof(ta_word),
};

struct ta_queue {
  ta_word *pointers;
  size_t taken, added;
};

static inline __attribute__((always_inline)) void
ta_queue_fields(struct ta_queue *queue, const struct ta_marker *marker, struct ta_fields fields) {
  for (const ta_word *field = fields.start; field < fields.end; field++) {
    const ta_word pointer = *field;
    if (ta_marker_follows(marker, pointer)) {
      __builtin_prefetch((const ta_word *)pointer - 1, 1);
      __builtin_prefetch((const ta_word *)pointer + 4); /* the end of a node of a map */
      queue->pointers[queue->added++ % TA_QUEUE_SIZE] = pointer;
    }
  }
}

/* Whether `fields` are a whole batch of integers, as in many large arrays. This takes no branch for
 * each field. */
static inline __attribute__((always_inline)) bool ta_is_batch_of_integers(struct ta_fields fields) {
  if (fields.end - fields.start != TA_QUEUE_BATCH)
    return false;
  ta_word common_bits = 1;
#pragma GCC unroll TA_QUEUE_BATCH
  for (size_t i = 0; i < TA_QUEUE_BATCH; i++)
    common_bits &= fields.start[i];
  return common_bits != 0;
}

/* Marks one block if it has the colour `unmarked`, and returns how many words that has dealt with.
 * `change` is the exclusive or of the two colours. */
static inline __attribute__((always_inline)) size_t
ta_mark_block(struct ta_marker *marker, struct ta_queue *queue, ta_word pointer,
              enum ta_colour unmarked, ta_word change) {
  ta_word *block = (ta_word *)pointer - 1;
  ta_word header = *block;
  if (__builtin_expect(ta_tag(header) == TA_INFIX_TAG, 0)) {
    block -= ta_words(header) - 1;
    header = *block;
  }
  if (ta_colour(header) != unmarked)
    return 0;
  const size_t words = ta_words(header);
  size_t first = 1;
  if (ta_tag(header) >= TA_FIRST_RARE_TAG) {
    if (ta_tag(header) >= TA_ABSTRACT_TAG) {
      *block = header ^ change;
      return words;
    }
    first = ta_marker_first_word(block, ta_tag(header));
    if (first == 0) {
      ta_marker_hand_over(marker, pointer);
      return words;
    }
  }
  if (__builtin_expect(words > TA_QUEUE_BATCH ||
                           queue->added - queue->taken > TA_QUEUE_SIZE - TA_QUEUE_BATCH,
                       0)) {
    if (first >= words || ta_marker_push(marker, block, first, words))
      *block = header ^ change;
    else
      ta_marker_hand_over(marker, pointer);
    return first;
  }
  *block = header ^ change;
  __builtin_prefetch(block + TA_AHEAD_WORDS, 1);
  ta_queue_fields(queue, marker, (struct ta_fields){block + first, block + words});
  return words;
}

/* Marks the oldest block of a short queue, and then the list that it may start.
 *
 * Each cell of a list yields just its element and the next cell, so the queue would stay too short
 * for its prefetches to arrive. But a next cell that lies nearby has been fetched already. So this
 * runs ahead along such cells, until their elements have filled the queue. */
static inline __attribute__((always_inline)) size_t
ta_mark_list(struct ta_marker *marker, struct ta_queue *queue, size_t budget_words,
             enum ta_colour unmarked, ta_word change) {
  size_t done_words = 0;
  for (ta_word cell = queue->pointers[queue->taken++ % TA_QUEUE_SIZE];; queue->added--) {
    const size_t added_before = queue->added;
    done_words += ta_mark_block(marker, queue, cell, unmarked, change);
    if (queue->added == added_before || queue->added - queue->taken >= TA_QUEUE_WANTED ||
        done_words >= budget_words)
      return done_words;
    const ta_word next = queue->pointers[(queue->added - 1) % TA_QUEUE_SIZE];
    if (next - cell + TA_AHEAD_BYTES > 2 * (ta_word)TA_AHEAD_BYTES)
      return done_words;
    cell = next;
  }
}

/* Marks until `budget_words` are done or nothing is left, and returns how many words were done. */
static inline __attribute__((always_inline)) size_t ta_mark(struct ta_marker *marker,
                                                            size_t budget_words,
                                                            enum ta_colour unmarked,
                                                            enum ta_colour marked) {
  ta_word pointers[TA_QUEUE_SIZE];
  struct ta_queue queue = {.pointers = pointers};
  const ta_word change = (ta_word)unmarked ^ (ta_word)marked;
  size_t done_words = 0;
  while (done_words < budget_words) {
    if (queue.added - queue.taken >= TA_QUEUE_WANTED) {
      done_words +=
          ta_mark_block(marker, &queue, pointers[queue.taken++ % TA_QUEUE_SIZE], unmarked, change);
    } else if (!ta_marker_stack_is_empty(marker)) {
      const struct ta_fields fields = ta_marker_pop(marker, TA_QUEUE_BATCH);
      if (!ta_is_batch_of_integers(fields))
        ta_queue_fields(&queue, marker, fields);
      done_words += (size_t)(fields.end - fields.start);
    } else if (queue.added != queue.taken) {
      done_words += ta_mark_list(marker, &queue, budget_words - done_words, unmarked, change);
    } else {
      break;
    }
  }
  while (queue.added != queue.taken)
    ta_marker_hand_over(marker, pointers[queue.taken++ % TA_QUEUE_SIZE]);
  return done_words;
}

#endif
