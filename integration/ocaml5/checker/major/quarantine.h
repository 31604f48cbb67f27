/* The death of major blocks, and the quarantine that delays the reuse of their memory.
 *
 * Under the checker a block dies as the cycle that found it unreachable ends, and not later, when
 * the sweeper comes to it. So a stub's use of it is caught from the first moment. While there is
 * room (the option quarantine_mb), a dead block is kept from the sweeper by marking it in each
 * cycle.
 *
 * These functions are for when the world is stopped and Valgrind is muted. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_QUARANTINE_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_MAJOR_QUARANTINE_H

#include "integration/common/family.h"

/* For the end of a cycle, before the colours rotate. Finalises each block that is still unmarked,
 * and puts it in the quarantine if it fits. If the quarantine was more than half full, the blocks
 * that were in it are left to the sweeper. */
void ta_quarantine_take_dead(void);

/* The size of all the blocks in the quarantine, with their red zones. */
size_t ta_quarantine_words(void);

/* Checks that nothing has written to a block in the quarantine, takes it out, and gives it
 * `colour`. */
void ta_quarantine_leave(ta_word *block, status colour);

/* Joins a dead block and its red zone, `whole_words` in all, into one abstract block of `colour`.
 * The runtime will neither scan nor finalise it, and the program may not touch it. */
void ta_make_inert(ta_word *block, size_t whole_words, status colour);

#endif
