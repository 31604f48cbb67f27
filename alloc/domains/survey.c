#include "alloc/domains/survey.h"

enum {
  COLOUR_SHIFT = 8,
  COLOURS = 4,
  /* A tally is four counts of 16 bits, so that one multiplication adds to all that apply: the words
   * and the number of free blocks, and the same for the holes among them. */
  TALLY_BLOCKS_SHIFT = 16,
  TALLY_HOLES_SHIFT = 32,
};

static void note_edge(struct ta_leaf_survey *survey, const ta_word *block) {
  survey->edges[survey->count++] = (uint16_t)(uintptr_t)block;
}

/* Surveys the blocks from `cursor` on that all have its header, and returns the first other header.
 * The step is known, so the loads overlap. That only pays where a list or a tree fills the leaf, so
 * it is tried once, at the start. */
static ta_word *survey_alike(struct ta_leaf_survey *survey, ta_word *cursor, const ta_word *limit) {
  const ta_word model = ta_load_header(cursor);
  const size_t words = ta_words(model);
  const bool is_dead = ta_colour(model) == survey->dead;
  if (words == 1 || words > TA_LANDMARK_WORDS || ta_is_unmarkable_hole(model) ||
      (is_dead && ta_tag(model) == TA_CUSTOM_TAG))
    return cursor;
  ta_word *other = cursor;
  size_t blocks = 0;
  for (; other < limit && ta_load_header(other) == model; other += words) {
    __builtin_prefetch(other + TA_SWEEP_AHEAD_WORDS);
    blocks++;
  }
  if (is_dead) {
    note_edge(survey, cursor);
    survey->swept.dead_words += blocks * words;
    survey->swept.dead_blocks += blocks;
  }
  return other;
}

static inline ta_word *skip_fragments(ta_word *cursor, const ta_word *limit) {
  while (cursor < limit && ta_load_header(cursor) == TA_FRAGMENT)
    cursor++;
  return cursor;
}

/* Counts and buries a rare block, or takes a rare hole out of the index. Returns whether it is free
 * space. */
static inline bool survey_one(struct ta_leaf_survey *survey, ta_word *block, ta_word header) {
  const size_t words = ta_words(header);
  if (words == 1) {
    survey->swept.dead_words++;
  } else if (ta_colour(header) == survey->dead) {
    survey->swept.dead_words += words;
    survey->swept.dead_blocks++;
    ta_sweep_bury(survey->heap, block, header);
  } else if (ta_is_unmarkable_hole(header)) {
    survey->hole_words += words;
    if (ta_holes_listed_words(survey->leaf, words) >= TA_LARGE_WORDS)
      ta_tree_remove(&survey->heap->holes.radix, block);
  } else {
    return false;
  }
  return true;
}

/* Each header tells where the next one is, so the sweeper would wait for every load in turn. But in
 * a lane nearly all are one step apart. They are read in groups, and each leaves four bits in a
 * word, starting with the lowest. */
enum { GROUP_BLOCKS = 15, BLOCK_BITS = 4, IS_FREE = 1, IS_HOLE = 2, IS_DEAD_CUSTOM = 4 };
static const uint64_t each_block = UINT64_C(0x0111111111111111);

/* Those bits, by the dead colour, and then by a header's colour and tag. */
/* clang-format off */
#define BITS_IF(dead) {                                    \
    [(dead) ... (dead) + TA_CUSTOM_TAG - 1] = IS_FREE,     \
    [(dead) + TA_CUSTOM_TAG] = IS_FREE | IS_DEAD_CUSTOM,   \
    [TA_UNMARKABLE] = IS_FREE | IS_HOLE}
/* clang-format on */
static const uint8_t kind_bits[COLOURS - 1][1 << TA_WOSIZE_SHIFT] = {
    BITS_IF(TA_WHITE), BITS_IF(TA_GREY), BITS_IF(TA_BLUE)};

/* How many blocks have their lowest bit set. The product has the sum in the last block's place. */
static inline size_t count_blocks(uint64_t bits) {
  return ((bits & each_block) * each_block) >> BLOCK_BITS * (GROUP_BLOCKS - 1) & GROUP_BLOCKS;
}

static inline ta_word *first_block(ta_word *group, uint64_t bits, size_t words) {
  return group + (size_t)__builtin_ctzll(bits) / BLOCK_BITS * words;
}

/* Surveys the blocks and holes of `words` from `cursor` on, while a whole group would end by
 * `limit`, and returns the next header. */
static __attribute__((noinline)) ta_word *
survey_groups(struct ta_leaf_survey *survey, ta_word *cursor, const ta_word *limit, size_t words) {
  const uint8_t *const bits_of = kind_bits[survey->dead >> COLOUR_SHIFT];
  const ta_word size_bits = ta_header(words, TA_WHITE, 0);
  size_t count = survey->count, free_blocks = 0, holes = 0;
  for (size_t blocks = GROUP_BLOCKS;
       blocks == GROUP_BLOCKS && cursor + GROUP_BLOCKS * words <= limit;) {
    ta_word *const group = cursor;
    uint64_t bits = 0;
#pragma GCC unroll GROUP_BLOCKS
    for (blocks = 0; blocks < GROUP_BLOCKS; blocks++, cursor += words) {
      const ta_word kind = ta_load_header(cursor) ^ size_bits;
      if (__builtin_expect(kind >= 1 << TA_WOSIZE_SHIFT, 0))
        break;
      __builtin_prefetch(cursor + TA_SWEEP_AHEAD_WORDS);
      bits += (uint64_t)bits_of[kind] << BLOCK_BITS * blocks;
    }
    free_blocks += count_blocks(bits);
    holes += count_blocks(bits / IS_HOLE);
    const uint64_t each_read = each_block >> BLOCK_BITS * (GROUP_BLOCKS - blocks);
    for (uint64_t edges = (bits ^ (bits << BLOCK_BITS | count % 2)) & each_read; edges != 0;
         edges &= edges - 1)
      survey->edges[count++] = (uint16_t)(uintptr_t)first_block(group, edges, words);
    for (uint64_t customs = bits & each_block * IS_DEAD_CUSTOM; customs != 0;
         customs &= customs - 1)
      ta_finalise(first_block(group, customs, words));
  }
  survey->count = count;
  survey->hole_words += holes * words;
  survey->swept.dead_words += (free_blocks - holes) * words;
  survey->swept.dead_blocks += free_blocks - holes;
  return cursor;
}

/* Returns the first header that is not below `limit`. */
static ta_word *survey_blocks(struct ta_leaf_survey *survey, ta_word *cursor,
                              const ta_word *limit) {
  const size_t lane_words = survey->leaf->lane_words;
  /* For each colour: how a block counts in the tally, and how many sizes from two words up need no
   * more than that. The lowest bit of a weight says that the block is free space. */
  uint64_t weights[COLOURS] = {0};
  size_t common_sizes[COLOURS] = {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX};
  weights[survey->dead >> COLOUR_SHIFT] = 1;
  common_sizes[survey->dead >> COLOUR_SHIFT] = TA_LANDMARK_WORDS - 1;
  weights[TA_UNMARKABLE >> COLOUR_SHIFT] = 1 + (UINT64_C(1) << TALLY_HOLES_SHIFT);
  common_sizes[TA_UNMARKABLE >> COLOUR_SHIFT] =
      (lane_words == 0 ? TA_LARGE_WORDS : TA_LEAF_WORDS) - 2;
  const ta_word dead_custom = (ta_word)survey->dead + TA_CUSTOM_TAG;

  uint64_t tally = 0;
  size_t count = survey->count;
  while (cursor < limit) {
    const ta_word header = ta_load_header(cursor);
    const ta_word kind = header & (TA_COLOUR_MASK | TA_TAG_MASK);
    const size_t words = ta_words(header);
    if (words == lane_words && cursor + GROUP_BLOCKS * words <= limit) {
      survey->count = count;
      cursor = survey_groups(survey, cursor, limit, words);
      count = survey->count;
      continue;
    }
    uint64_t weight = weights[kind >> COLOUR_SHIFT];
    /* The edge is kept only if this block turns out to differ from the last. */
    survey->edges[count] = (uint16_t)(uintptr_t)cursor;
    if (__builtin_expect(kind == dead_custom || kind > TA_UNMARKABLE ||
                             words - 2 >= common_sizes[kind >> COLOUR_SHIFT],
                         0)) {
      if (header == TA_FRAGMENT) {
        count |= 1;
        cursor = skip_fragments(cursor, limit);
        continue;
      }
      weight = survey_one(survey, cursor, header);
    } else {
      tally += weight * (words + (UINT64_C(1) << TALLY_BLOCKS_SHIFT));
    }
    count += (count ^ weight) & 1;
    cursor = ta_step_over(cursor, words);
  }
  survey->count = count;
  const uint64_t holes = tally >> TALLY_HOLES_SHIFT, dead = tally - holes;
  survey->hole_words += (uint16_t)holes;
  survey->swept.dead_words += (uint16_t)dead;
  survey->swept.dead_blocks += (uint16_t)(dead >> TALLY_BLOCKS_SHIFT);
  return cursor;
}

ta_word *ta_survey_leaf(struct ta_leaf_survey *survey, ta_word *cursor) {
  const ta_word *const limit = (const ta_word *)survey->leaf->base + TA_LEAF_WORDS;
  return survey_blocks(survey, survey_alike(survey, cursor, limit), limit);
}
