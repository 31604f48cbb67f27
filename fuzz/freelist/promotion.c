/* Simulates a minor collection. The adapter's copier (promote.c) runs first, and a stand-in for the
 * runtime's copier takes whatever that leaves. */
#include "fuzz/freelist/steps.h"

#include "fuzz/freelist/collector.h"
#include "fuzz/freelist/subject.h"
#include "fuzz/freelist/system.h"

#include <string.h>

enum { MOST_BLOCKS = 24, MOST_WORDS = Whsize_wosize(Max_young_wosize) };

/* Each row of `young` holds one young block, and roots[i] points to row i. Promotion overwrites the
 * blocks, so `before` keeps a copy to compare the promoted ones with. */
static ta_word young[MOST_BLOCKS][MOST_WORDS], before[MOST_BLOCKS][MOST_WORDS];
static value roots[MOST_BLOCKS];
static value *remembered[MOST_BLOCKS];
static struct caml_ref_table remembered_set;
static value unscanned[MOST_BLOCKS];
static size_t unscanned_count;

static bool is_young(ta_word word) {
  return word % 2 == 0 && word - (ta_word)young < sizeof young;
}

void caml_oldify_one(value block, value *place) {
  if (!is_young((ta_word)block)) {
    *place = block;
    return;
  }
  if (Hd_val(block) != 0) {
    const value copy =
        caml_alloc_shr_for_minor_gc(Wosize_val(block), ta_tag(Hd_val(block)), Hd_val(block));
    memcpy(Op_val(copy), Op_val(block), Bosize_val(block));
    if (ta_tag(Hd_val(block)) < No_scan_tag)
      unscanned[unscanned_count++] = copy;
    Hd_val(block) = 0;
    Field(block, 0) = copy;
  }
  *place = Field(block, 0);
}

static void finish_copying(void) {
  for (value **entry = remembered_set.base; entry < remembered_set.ptr; entry++)
    caml_oldify_one(**entry, *entry);
  while (unscanned_count > 0) {
    const value copy = unscanned[--unscanned_count];
    for (mlsize_t i = 0; i < Wosize_val(copy); i++)
      caml_oldify_one(Field(copy, i), &Field(copy, i));
  }
}

static void make_young_blocks(size_t count, size_t most_words, uint32_t seed) {
  static const unsigned tags[] = {0, 0, 0, 1, String_tag, Forward_tag};
  for (size_t row = 0; row < count; row++) {
    const unsigned tag = tags[step_draw(&seed, sizeof tags / sizeof *tags)];
    const size_t words = tag == Forward_tag ? 2 : 2 + step_draw(&seed, most_words - 1);
    young[row][0] = ta_header(words, TA_WHITE, tag);
    for (size_t i = 1; i < words; i++) {
      const ta_word pointer = (ta_word)&young[step_draw(&seed, count)][1];
      const ta_word fields[] = {pointer, pointer + 1, (ta_word)&model};
      young[row][i] = fields[step_draw(&seed, sizeof fields / sizeof *fields)];
    }
    memcpy(before[row], young[row], words * sizeof(ta_word));
    roots[row] = Val_hp(young[row]);
    remembered[row] = &roots[row];
  }
  remembered_set = (struct caml_ref_table){.base = remembered + 1, .ptr = remembered + count};
  Caml_state->ref_table = &remembered_set;
  Caml_state->young_start = (value *)young;
  Caml_state->young_end = (value *)(young + MOST_BLOCKS);
}

static void check_copy(size_t row) {
  const ta_word *const original = before[row];
  const ta_word *const copy = Hp_val(roots[row]);
  if (model_chunk_of(&model, copy) == NULL || (*copy & ~(ta_word)TA_COLOUR_MASK) != *original)
    model_fail("young block %zu was not promoted with its size and tag", row);
  for (size_t i = 1; i < ta_words(*original); i++) {
    ta_word field = original[i];
    if (ta_tag(*original) < No_scan_tag && is_young(field))
      field = (ta_word)roots[(field - (ta_word)young) / sizeof *young];
    if (copy[i] != field)
      model_fail("word %zu of young block %zu became %#zx, not %#zx", i, row, (size_t)copy[i],
                 (size_t)field);
  }
}

static bool has_room_to_grow(void) {
  return model.block_count < MODEL_MAX_BLOCKS / 2 &&
         model.chunk_count + MOST_BLOCKS < SYSTEM_MOST_CHUNKS &&
         Caml_state->stat_heap_wsz < SYSTEM_MOST_WORDS / 2;
}

void promote_blocks(size_t count, size_t most_words, unsigned seed) {
  /* The runtime aborts if a minor collection runs out of memory, so that case is not simulated. */
  if (!has_room_to_grow())
    return;
  system_refuse(0, 0);
  count = count < MOST_BLOCKS ? count : MOST_BLOCKS;
  harness_say("promote %zu young blocks of at most %zu words", count, most_words);
  make_young_blocks(count, most_words, seed);
  uintnat counted_words = caml_allocated_words;
  Caml_state->in_minor_collection = 1;
  subject_promote(&roots[0]);
  finish_copying();
  Caml_state->in_minor_collection = 0;

  collector_note_chunks();
  for (size_t row = 0; row < count; row++)
    check_copy(row);
  for (size_t row = 0; row < count; row++) {
    ta_word *const copy = Hp_val(roots[row]);
    harness_say("  block %u at %p, of %zu words", model.next_id, (void *)copy, ta_words(*copy));
    *copy &= ~(ta_word)TA_TAG_MASK;
    model_add(&model, copy, ta_words(*copy), MODEL_RECORD);
    counted_words += ta_words(*copy);
  }
  if (caml_allocated_words != counted_words)
    model_fail("the GC's pacing has counted %lu words, not %lu", caml_allocated_words,
               counted_words);
}
