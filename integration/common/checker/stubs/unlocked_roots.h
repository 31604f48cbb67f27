/* Finds local roots that C code registers or drops while it does not hold the runtime lock.
 *
 * CAMLparam and CAMLreturn are macros, so we see only their effect on the list of local roots. A
 * thread must find that list as it left it, when it comes back for the lock. lock.c calls these. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_UNLOCKED_ROOTS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_UNLOCKED_ROOTS_H

#include "checker/stacks.h"
#include "integration/common/checker/wrap.h"

/* This thread is releasing the lock. `site` is TA_NO_STACK if the runtime itself is doing so. */
void ta_unlocked_roots_release(ta_stack site);

/* The program's C code is about to wait for the lock, and has got it. */
void ta_unlocked_roots_before_acquire(struct ta_entry entry);
void ta_unlocked_roots_after_acquire(struct ta_entry entry);

/* The runtime has taken the lock back by itself. */
void ta_unlocked_roots_forget(void);

/* This thread is ending, without the lock. */
void ta_unlocked_roots_thread_ends(void);

#endif
