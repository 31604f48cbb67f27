#include "alloc/domains/placement.h"

#include "alloc/bounds.h"
#include "alloc/pages.h"

enum {
  PERIOD = 8,       /* about one block in so many is a sample */
  MOST_PAUSE = 512, /* while samples find nothing, since each costs a system call or two */
  WARM_SHARE = 32,  /* malloc is good enough if it faults in less than this part of the blocks */
  /* In multiples of the size of all large blocks: the evidence that sends bulky ones to slabs, and
   * the most that is remembered. Moving costs about one multiple. */
  PROOF = 3,
  PINNED_PROOF = 1,
  MOST_GAIN = 5,
  PINNING_BLOCKS = 64,
  PEAK_SHARE = 8,
  LEAST_PROCESS_WORDS = (4 << 20) / sizeof(ta_word), /* its code, and the runtime's tables */
};

/* Any value will do that a program is unlikely to write. */
static const ta_word mark = UINT64_C(0x5ca1ab1e0ddba11d);

/* A block counts as written if this word of it is. */
static size_t telltale(size_t words) {
  return words / 4 * 3;
}

static size_t record_words(const struct ta_placement *placement) {
  return ta_annex_known_record_slabs(placement->annex) * TA_SLAB_WORDS;
}

static size_t large_words(const struct ta_placement *placement) {
  return placement->fixed->used_words + record_words(placement);
}

/* What a sample stands for. One giant must not decide alone. */
static size_t weight_words(const struct ta_placement *placement, size_t words) {
  return ta_smaller(PERIOD * words, large_words(placement) / 2);
}

/* On the stock heap the fixed space's blocks would lie in malloc's heap too, and keep that from
 * shrinking. With many of them, our malloc may well give back more than the stock heap's would. */
static bool would_be_pinned(const struct ta_placement *placement) {
  return placement->fixed->blocks >= PINNING_BLOCKS;
}

/* Allocating a block often starts the slice that frees the one before it. malloc can give that back
 * before the new one is filled, and Marshal can build its copy there. In slabs the peak needs room
 * for one block more, so a block has to be a small part of that peak, unless the stock heap
 * would keep the memory too. */
static bool may_have_slabs(const struct ta_placement *placement, size_t words) {
  const size_t peak_words = ta_depot_peak_slabs(placement->annex->depot) * TA_SLAB_WORDS;
  return would_be_pinned(placement) || words <= (LEAST_PROCESS_WORDS + peak_words) / PEAK_SHARE;
}

static void weigh_against_slabs(struct ta_placement *placement, size_t words) {
  placement->gain_words -= ta_smaller(placement->gain_words, words);
  if (placement->gain_words > 0 || !placement->prefers_slabs)
    return;
  placement->prefers_slabs = false;
  placement->sample = NULL; /* it would be judged as a guest */
}

static void weigh_for_slabs(struct ta_placement *placement, size_t words) {
  if (placement->gain_words < MOST_GAIN * large_words(placement))
    placement->gain_words += words;
  placement->pause = 0;
  if (placement->prefers_slabs ||
      placement->gain_words <
          (would_be_pinned(placement) ? PINNED_PROOF : PROOF) * large_words(placement))
    return;
  placement->prefers_slabs = true;
  ta_annex_trim(placement->annex);
}

static void judge_sample(struct ta_placement *placement) {
  const ta_word *const word = placement->sample + telltale(placement->sample_words);
  const size_t words = weight_words(placement, placement->sample_words);
  placement->sample = NULL;
  /* Another thread may be filling the block. */
  placement->finds_unwritten = placement->prefers_slabs
                                   ? __atomic_load_n(word, __ATOMIC_RELAXED) == mark
                                   : !ta_page_is_resident(word);
  if (placement->finds_unwritten)
    weigh_against_slabs(placement, words);
  else
    weigh_for_slabs(placement, words);
}

enum ta_place ta_placement_choose(struct ta_placement *placement, size_t words) {
  if (may_have_slabs(placement, words))
    return placement->prefers_slabs ? TA_IN_SLABS : TA_IN_ANNEX;
  /* Blocks in the two places could not share memory, so the smaller ones had better follow. */
  weigh_against_slabs(placement, words);
  return TA_ONLY_IN_ANNEX;
}

/* The gaps vary, or samples could always fall at the same point of a loop or a cycle. They are
 * shorter where a few blocks make up the heap, since a program has time for fewer of those. */
static bool is_sample_due(struct ta_placement *placement, size_t words) {
  const uint32_t spread = placement->samples * UINT32_C(0x9e3779b9) / (UINT32_MAX / PERIOD + 1);
  const bool is_among_few = PERIOD * words > large_words(placement);
  const uint32_t gap = (PERIOD / 2 + spread) / (is_among_few ? 2 : 1);
  if (++placement->skipped < gap + placement->pause)
    return false;
  placement->skipped = 0;
  placement->samples++;
  if (placement->gain_words == 0)
    placement->pause =
        (uint32_t)ta_smaller(placement->pause + 1 + placement->pause / 4, MOST_PAUSE);
  return true;
}

void ta_placement_note(struct ta_placement *placement, ta_word *block, size_t words) {
  if (!is_sample_due(placement, words))
    return;
  const bool is_in_slabs = placement->prefers_slabs;
  if (placement->sample != NULL)
    judge_sample(placement);
  if (is_in_slabs != placement->prefers_slabs)
    return;
  if (is_in_slabs) {
    block[telltale(words)] = mark;
  } else if (placement->annex->words + TA_SLAB_WORDS > record_words(placement)) {
    return; /* growth needs new memory anywhere */
  } else if (ta_page_is_resident(block + telltale(words))) {
    placement->finds_unwritten = false;
    weigh_against_slabs(placement, weight_words(placement, words) / WARM_SHARE);
    return;
  }
  placement->sample = block;
  placement->sample_words = words;
}

void ta_placement_begin_sweep(struct ta_placement *placement, enum ta_colour dead) {
  if (placement->sample != NULL && ta_colour(ta_load_header(placement->sample)) == dead)
    judge_sample(placement);
}

void ta_placement_inherit(struct ta_placement *placement, const struct ta_legacy *legacy,
                          struct ta_annex *annex, const struct ta_space *fixed) {
  *placement = legacy->placement;
  placement->annex = annex;
  placement->fixed = fixed;
  annex->former_slabs = legacy->record_slabs;
}

struct ta_legacy ta_placement_bequeath(struct ta_placement *placement) {
  if (placement->sample != NULL)
    judge_sample(placement);
  /* A record that later domains do not reach fades. */
  const struct ta_annex *const annex = placement->annex;
  return (struct ta_legacy){*placement,
                            ta_larger(annex->vacancy.record_slabs, annex->former_slabs / 2)};
}
