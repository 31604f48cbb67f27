/* The checker's view of the major heap. Every block there has a red zone after it and a record in
 * the history, but for those that a C library brought in a chunk of its own. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECK_MAJOR_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECK_MAJOR_H

#include "integration/ocaml4/check/check.h"

/* C code gets wider zones than the many small blocks that are promoted. */
enum { TA_PROMOTED_ZONE_WORDS = 2, TA_C_ZONE_WORDS = 4 };

/* allocate.c */

/* A block with its zone and record, or NULL. Valgrind is muted, and no collection happens. */
ta_word *ta_major_allocate(size_t words, unsigned tag, size_t zone_words, ta_stack born);

/* Writes the zone and the records of a block whose header is right. */
union ta_record *ta_major_guard(ta_word *block, size_t zone_words, ta_stack born);

/* The blocks that stubs took from caml_alloc_shr since the last call must be filled by now. */
void ta_major_check_unfinished(void);

/* blocks.c */

/* Checks the header, zone and padding of a live block, and returns the size of the zone. `suspect`
 * is the function to blame, or 0 to go by the block's history. */
size_t ta_major_check_block(ta_word *block, uintptr_t suspect);

/* The same for a live block, and the poison of a quarantined one. Ignores other blocks. */
void ta_major_check_guards(ta_word *block);

/* The same for any block whose sizes are known, young ones too. Mends what is suppressed. */
void ta_check_bounds(ta_word *block, size_t words, size_t zone_words, bool padded,
                     uintptr_t suspect);

/* Checks that no field is still TA_UNSET. Mends what is suppressed. */
void ta_check_filled(ta_word *block, ta_stack born);

/* Visits every header. It leaves a chunk at one that does not fit, so it is safe on a corrupt heap,
 * and it reads each header after the visit, so the visitor may change sizes. */
void ta_major_walk(void (*visit)(ta_word *block));

/* Whether the list of chunks agrees with the runtime's totals. */
bool ta_major_chunks_are_sound(void);

/* The index of the first word that holds a value, counting the header as 0. */
size_t ta_first_value_word(const ta_word *block);

/* Whether `block` is in use and holds values. */
bool ta_major_is_scanned(const ta_word *block);

/* The live block that `word` points to, or NULL, whatever `word` holds. */
ta_word *ta_major_block_of_value(ta_word word);

/* sweep.c */

/* Puts the checker in front of the allocator's functions. A change of policy overwrites them. */
void ta_sweep_interpose(void);

size_t ta_quarantine_words(void);
void ta_quarantine_check(ta_word *block);

/* Takes a block out of the quarantine's books. The caller frees it. */
void ta_quarantine_leave(ta_word *block);

/* compaction.c */

/* Whether `address` is in a chunk that a compaction has emptied, and that is still protected. */
bool ta_compaction_left(const void *address);

/* full_check.c */

/* Reports a header that is wrong. There is no finding the next, so it cannot be suppressed. */
_Noreturn void ta_major_bad_header(const ta_word *block, uintptr_t suspect);

/* Checks everything. At `sweep_start`, the blocks that marking left white count as dead. */
void ta_full_check(bool sweep_start);

#endif
