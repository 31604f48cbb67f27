/* Finds pointers that a stub overwrites without the write barrier in the old blocks that it is
 * given.
 *
 * During marking, the barrier marks the value that a store replaces. Without that, the marker may
 * miss the value though it is still in use. So the old arguments of a watched call are copied as it
 * starts, and compared when it ends. There is one watch at a time, and none while several domains
 * run. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_WATCH_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_WATCH_H

#include "alloc/block.h"
#include "integration/common/checker/stubs/calls.h"

#include <stdint.h>

/* Starts to watch `call`, unless that is NULL. Any earlier watch is dropped unchecked: an exception
 * has left it behind. */
void ta_watch_start(const struct ta_stub_call *call);

/* Notes a store that did go through the barrier, so that the comparison accepts it. */
void ta_watch_saw_store(const ta_word *field, ta_word word);

/* Ends the watch, if there is one, and makes the comparison. Call it before anything but the stub
 * can change or move those blocks: a collection, a callback, or another thread. */
void ta_watch_settle(void);

/* Marking has missed `block`, although `holder` points to it. Returns the likeliest culprit: the
 * stub that overwrote a pointer to `block`; or else the latest that was given either block; or else
 * the latest that overwrote any pointer; or else 0. */
uintptr_t ta_watch_who_dropped(const ta_word *block, const ta_word *holder);

#endif
