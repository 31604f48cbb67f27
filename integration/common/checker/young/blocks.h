/* Gives each young block that C code allocates a red zone and a record, and checks those blocks.
 * Those that OCaml code allocates have them only if inline.h picks them. Each function works on the
 * current domain's minor heap. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_YOUNG_BLOCKS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_YOUNG_BLOCKS_H

#include "alloc/block.h"
#include "checker/stacks.h"
#include "integration/common/checker/young/records.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Makes room for a block of `words`, and writes and returns its red zone. The minor heap fills
 * downwards, so the zone is allocated before the block that it follows. It may collect. */
ta_word *ta_young_reserve(size_t words);

/* Records a block that the runtime allocated after ta_young_reserve returned `zone`. It is `padded`
 * if it is a string whose padding the runtime wrote. */
void ta_young_record(ta_word *block, const ta_word *zone, ta_stack born, bool padded,
                     bool from_stub);

/* Blocks are numbered as they are recorded. This is the next number. */
uint64_t ta_young_count(void);

/* Each of these checks red zones and padding, and looks for stale values and naked pointers in the
 * blocks of stubs. They cover every recorded block in the minor heap; those from `number` on; and
 * the one that the value `word` points to, if any. */
void ta_young_check_all(void);
void ta_young_check_since(uint64_t number);
void ta_young_check_value(ta_word word, uintptr_t suspect);

/* If a stub's result is a recorded block, checks that all its fields have been set. */
void ta_young_check_result(ta_word word);

/* The recorded block that holds `address`, in its fields or its red zone, or NULL. */
const ta_word *ta_young_block_holding(const void *address);

/* Call it during a minor collection, once all live blocks are promoted. It copies their records to
 * the history, checks that their fields were set, and runs the finalisers of dead custom blocks. */
void ta_young_after_promotion(void);

/* Call it at the very end of a minor collection, when the runtime will no longer read the old
 * copies. It moves the minor heap on, and checks the global roots. */
void ta_young_after_minor(void);

#endif
