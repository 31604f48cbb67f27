/* The checker's view of the major heap. Every block there has a red zone after it and a record in
 * the history, but for those that a C library brought to OCaml 4 in a chunk of its own. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_OLD_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_OLD_H

#include "integration/common/checker/checker.h"

/* C code gets wider zones than the many small blocks that are promoted. */
enum { TA_PROMOTED_ZONE_WORDS = 2, TA_C_ZONE_WORDS = 4 };

/* old.c */

/* The live block that `word` points to, or NULL, whatever `word` holds. */
static inline ta_word *ta_major_block_of_value(ta_word word) {
  if (word % sizeof word != 0 || word == 0)
    return NULL;
  return ta_history_state((ta_word *)word - 1) == TA_LIVE ? (ta_word *)word - 1 : NULL;
}

/* The index of the first word that holds a value, counting the header as 0. */
static inline size_t ta_first_value_word(const ta_word *block) {
  if (ta_tag(*block) != Closure_tag || ta_words(*block) <= 2)
    return 1;
  return 1 + Start_env_closinfo(Closinfo_val(Val_hp(block)));
}

/* Checks the zone and padding of any block whose sizes are known, young ones too. `suspect` is the
 * function to blame, or 0 to go by the block's history. Mends what is suppressed. */
void ta_check_bounds(ta_word *block, size_t words, size_t zone_words, bool padded,
                     uintptr_t suspect);

/* Checks that no field is still TA_UNSET. Mends what is suppressed. */
void ta_check_filled(ta_word *block, ta_stack born);

/* Tells of a block from caml_alloc_shr, whose contents are not set. */
void ta_major_given(ta_word *block, bool to_stub);

/* The blocks that this domain's stubs were given since the last call must be filled by now. */
void ta_major_check_unfinished(void);

/* Without Valgrind, a block in the quarantine holds poison. These write it and check it. */
void ta_quarantine_poison(ta_word *block);
void ta_quarantine_check(ta_word *block);

/* Whether the collector would wrongly follow `word` out of the heap (naked.c). */
bool ta_is_forbidden_pointer(ta_word word);
static inline bool ta_is_naked(ta_word word) {
  return TA_FORBIDS_NAKED_POINTERS && ta_is_forbidden_pointer(word);
}

/* Reports a field that holds a naked pointer, of which `remark` may say more. */
void ta_report_naked(const ta_word *block, const ta_word *field, uintptr_t suspect,
                     const char *remark);

/* Each family supplies the rest. */

/* Whether `address` is in memory that the major heap is using. */
bool ta_major_holds(const void *address);

/* Shows `visit` each range of that memory. */
void ta_major_each_range(void (*visit)(const void *start, const void *end));

/* The heap's size, and the part of it that a walk has to look at. */
size_t ta_major_words(void);
size_t ta_major_used_words(void);

/* Visits every block, if the heap is sound enough for that, and says whether it was. No other
 * domain may be running. The visitor may change sizes. */
bool ta_major_walk(void (*visit)(ta_word *block));

/* Checks the header, zone and padding of a live block, and returns the size of the zone. */
size_t ta_major_check_block(ta_word *block, uintptr_t suspect);

/* Whether `block` is in use and holds values. */
bool ta_major_is_scanned(const ta_word *block);

/* Whether `address` is in memory that a compaction has emptied, and that is still protected. */
bool ta_compaction_left(const void *address);

/* Checks everything. No other domain may be running. If `marking_is_done`, the blocks that it did
 * not reach count as dead. */
void ta_full_check(bool marking_is_done);

#endif
