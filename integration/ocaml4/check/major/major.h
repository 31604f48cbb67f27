/* OCaml 4's major heap under the checker: what its files share, beside integration/check/old.h. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECK_MAJOR_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECK_MAJOR_H

#include "integration/check/old.h"
#include "integration/check/violation.h"

/* allocate.c */

/* A block with its zone and record, or NULL. Valgrind is muted, and no collection happens. */
ta_word *ta_major_allocate(size_t words, unsigned tag, size_t zone_words, ta_stack born);

/* Writes the zone and the records of a block whose header is right. */
union ta_record *ta_major_guard(ta_word *block, size_t zone_words, ta_stack born);

/* blocks.c */

/* Checks a live block's guards, and the poison of a quarantined one. Ignores other blocks. */
void ta_major_check_guards(ta_word *block);

/* Whether the list of chunks agrees with the runtime's totals. */
bool ta_major_chunks_are_sound(void);

/* collections.c */

/* ta_collector_leave, after the full check that may be due. */
void ta_major_leave_collector(void);

/* sweep.c */

/* Puts the checker in front of the allocator's functions. A change of policy overwrites them. */
void ta_sweep_interpose(void);

size_t ta_quarantine_words(void);

/* Takes a block out of the quarantine's books. The caller frees it. */
void ta_quarantine_leave(ta_word *block);

#endif
