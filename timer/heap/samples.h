/* Samples of allocation, each followed until its block dies.
 *
 * Allocated words are sampled at random, on average one in a *period*, and a sample stands for that
 * many. A block of a period or more is always sampled, and stands for itself. The period grows with
 * the program's allocation, so that a short run has enough samples and a long one is cheap.
 *
 * The samples are no roots. The adapter tells this module of each collection instead. */
#ifndef TREEALLOC_TIMER_HEAP_SAMPLES_H
#define TREEALLOC_TIMER_HEAP_SAMPLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TA_SAMPLE_FRAMES = 64 };

struct ta_sample {
  uintptr_t block;
  uint64_t heap_bytes, off_heap_bytes;
  uint64_t undeclared_blocks; /* custom blocks with a finaliser, which declare no memory */
  bool is_exact;              /* it stands for its own block alone */
  bool has_seen_cycle;
  uint32_t site; /* in the timeline */
  uint32_t depth;
  uintptr_t frames[]; /* innermost first; a run of equal frames is kept as one */
};

struct ta_sample_list {
  struct ta_sample **items;
  size_t count, capacity;
};

/* What one domain needs to take samples. It starts all zero. */
struct ta_sampler {
  uint64_t random, allocated_words, spent_frames, earned_frames;
  uint64_t heap_gap_words, off_heap_gap_words, undeclared_gap, undeclared_blocks;
  uint64_t taken, paced_ns, doublings;
  uint64_t died_young; /* samples, since the last that reached the major heap */
  struct ta_sample_list young;
};

uint64_t ta_sampler_period_words(const struct ta_sampler *sampler);

/* The distance to the next sample of the minor heap. It has no memory: it may be drawn again at any
 * moment without bias. */
uint64_t ta_sampler_draw_words(struct ta_sampler *sampler, uint64_t period_words);

/* Samples a block of the minor heap. `allocation` is as for ta_host_stack. */
void ta_sample_young(struct ta_sampler *sampler, uintptr_t block, uint64_t stands_for_words,
                     int allocation);

/* These three may sample a new block: for its own words, for the memory that it declares outside
 * the heap, or as a custom block that has a finaliser and declares none. */
void ta_sample_block(struct ta_sampler *sampler, uintptr_t block, bool is_young, uint64_t words);
void ta_sample_off_heap(struct ta_sampler *sampler, uintptr_t block, bool is_young, uint64_t words);
void ta_sample_undeclared(struct ta_sampler *sampler, uintptr_t block, bool is_young);

/* After a minor collection. `forward` gives a young block's new place, or 0 if it has died. */
void ta_samples_after_minor(struct ta_sampler *sampler, uintptr_t (*forward)(uintptr_t block));

/* When marking has ended, and before anything that it left unmarked is swept. */
void ta_samples_after_marking(bool (*is_dead)(uintptr_t block));

/* Shows a compaction the place of each pointer to an old block. */
void ta_samples_move(void (*visit)(uintptr_t *place, void *context), void *context);

/* Drops the old samples unread, because their blocks may have moved. */
void ta_samples_lose(void);

/* Call in a forked child of the program. */
void ta_samples_after_fork(void);

/* For a copy. */

/* Calls `visit` for each sample whose block has not been found dead. */
void ta_samples_each(void (*visit)(const struct ta_sample *sample));

/* The sample of a dead bigarray whose data was at `address`, or NULL. */
const struct ta_sample *ta_samples_bequest(uintptr_t address);

bool ta_samples_were_lost(void);

#endif
