/* Finds uses of the OCaml heap by a stub that has released the runtime lock.
 *
 * lock.c wraps caml_enter_blocking_section, its _no_pending form and caml_leave_blocking_section.
 * When a stub releases the lock, it protects the pages of both heaps, so that any access faults.
 * Protection applies to the whole process. So it is used only while no other thread is running
 * OCaml code or waiting to, and no other domain exists; the next thread to take the lock lifts it.
 */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_LOCK_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_LOCK_H

#include "integration/common/family.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Call it once, on the first thread, which holds the lock. */
void ta_lock_start(void);

/* Whether this thread has taken the lock, and has not entered a blocking section since. */
extern _Thread_local bool ta_lock_inside;

/* Whether this thread holds its domain's lock. */
static inline bool ta_lock_is_held(void) {
  return ta_has_runtime(ta_lock_inside);
}

/* Notes that this thread has taken the lock. It is for the ways in that skip the runtime's hooks,
 * as that of a new thread does. A second call does nothing. */
void ta_lock_taken(void);

/* Whether ta_domain_state can be trusted to describe this thread's OCaml stack: the thread holds
 * the lock, or released it while no other thread was using the runtime. */
bool ta_lock_is_only_ours(void);

/* Whether this thread is without the lock because the program's C code released it. The runtime's
 * own blocking sections do not count. */
bool ta_lock_is_released_by_stub(void);

/* Unless this thread holds the lock, reports that the runtime's function `name` was called. */
void ta_lock_require(const char *name);

/* While the program's C code waits for the lock, an address in its call; or else 0. A fault then
 * means that the runtime does not know the thread. */
uintptr_t ta_lock_unknown_taker(void);

/* A thread without the lock calls these two round a report. The thread that has the lock could
 * otherwise trip over the damage and blame its own stub, or end the program. */
void ta_lock_begin_report(void);
void ta_lock_end_report(void);

/* How many such reports are under way, and a wait for those of other threads. */
extern atomic_uint ta_lock_reporters;
void ta_lock_await_report(void);

/* The list of local roots is damaged. If that was another thread's doing, this gives it time to
 * find out and to report first. */
void ta_lock_suspect_others(void);

/* A system call that is given a protected page fails with EFAULT and raises no signal, so EFAULT in
 * errno at the end of a blocking section is reported. This cancels that for the current section.
 * Call it when a system call has failed so although it was given no address in the heap. */
void ta_lock_excuse_efault(void);

/* Whether `address` is in a page that is protected because the lock is released. */
bool ta_lock_hides(const void *address);

/* Lifts that protection, and returns whether there was any. */
bool ta_lock_expose_heap(void);

#endif
