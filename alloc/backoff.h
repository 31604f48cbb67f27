/* Backing off: memory goes back to the system only as long as that pays for itself.
 *
 * The footprint is the memory that the heap has mapped and has not purged. When it falls and soon
 * rises again, the program has paid for page faults and saved nothing. What it took back is then
 * held: the footprint may stay that high until the program has done without it for a while. Each
 * time that this wait proves too short, the next is four times as long.
 *
 *   footprint  ----.      .-------------------------.
 *                  '------'  held       . . idle . . '---------
 *                   soon
 *
 * Time is measured in work: the words that the program and the collector write or read. Faults cost
 * in proportion to the memory, so "soon" and "a while" are multiples of its size.
 */
#ifndef TREEALLOC_ALLOC_BACKOFF_H
#define TREEALLOC_ALLOC_BACKOFF_H

#include <stddef.h>

enum {
  /* Words of work for each word that is held. After the most, faulting it in again costs little. */
  TA_BACKOFF_LEAST_PATIENCE = 4,
  TA_BACKOFF_MOST_PATIENCE = 64,
  /* However little a cycle does, this many count as one word of work for each word held. */
  TA_BACKOFF_IDLE_CYCLES = 8,
};

/* Starts all zero. */
struct ta_backoff {
  size_t held_words; /* nothing goes back that would take the footprint below this */
  size_t patience;
  size_t peak_used_words, idle_work_words; /* during this hold; since it was last needed */
  size_t high_words, low_words;            /* the footprint before and after recent falls */
  size_t elapsed_work_words;               /* since the last of them */
  size_t risen_words;                      /* the sum of the early rises between them */
};

/* Notes that giving back has taken the footprint from `before_words` to `after_words`. */
void ta_backoff_fell(struct ta_backoff *backoff, size_t before_words, size_t after_words);

/* Starts, extends or ends a hold. Call it once in each cycle, when the heap is at its fullest, with
 * the work that was done since the last call. */
void ta_backoff_cycle(struct ta_backoff *backoff, size_t footprint_words, size_t used_words,
                      size_t work_words);

#endif
