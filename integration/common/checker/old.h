/* The checks of a major block that are the same in both families.
 *
 * Every major block has a red zone after it (checker/patterns.h) and a record in the history. The
 * one exception is on OCaml 4: blocks that a C library adds to the heap in a chunk of its own.
 *
 * Here and throughout the adapter, `block` points to the header, and a size in words includes it. A
 * `suspect` is the function to blame for what is found, or 0 to infer one from the history. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_OLD_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_OLD_H

#include "alloc/block.h"
#include "checker/history.h"
#include "checker/stacks.h"
#include "integration/common/family.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The sizes of red zones. Promoted blocks are many and small, so theirs are narrower than those of
 * the blocks that C code allocates. */
enum { TA_PROMOTED_ZONE_WORDS = 2, TA_C_ZONE_WORDS = 4 };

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

/* Reports an overflow if the red zone after a block, young or old, has been written to; or, if the
 * block is a `padded` string, its padding. If the process goes on, it mends both. */
void ta_check_bounds(ta_word *block, size_t words, size_t zone_words, bool padded,
                     uintptr_t suspect);

/* Reports a field that still holds TA_UNSET, and blames the function that allocated the block at
 * `born`. If that is suppressed, it sets the field to Val_unit. */
void ta_check_filled(ta_word *block, ta_stack born);

/* Call this for each new block from caml_alloc_shr, which leaves the contents unset. They become
 * undefined for Valgrind. If a stub asked for the block, its fields are filled with TA_UNSET. */
void ta_major_given(ta_word *block, bool to_stub);

/* Checks that this domain's stubs have set every field of the blocks that they got from
 * caml_alloc_shr since the last call. It is due before a collection, which may read them. */
void ta_major_check_unfinished(void);

/* Freed blocks wait in a quarantine before they are reused. Without Valgrind, the first of these
 * fills such a block with TA_POISON, and the second reports any write to it since. Under Valgrind,
 * which traps the write itself, they do nothing. */
void ta_quarantine_poison(ta_word *block);
void ta_quarantine_check(ta_word *block);

/* Reports that `field` of `block` holds a naked pointer. `remark` is added to the sentence. */
void ta_report_naked(const ta_word *block, const ta_word *field, uintptr_t suspect,
                     const char *remark);

#endif
