/* How the adapter reports a fault: it completes a finding with what the runtime knows, and hands it
 * to checker/finding.h to print. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_REPORT_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_REPORT_H

#include "checker/finding.h"
#include "checker/history.h"

#include <stdint.h>

/* Reports a finding, with the formatted text as its detail, and exits. It returns only if the user
 * has suppressed the culprit or the running stub; the caller must then be able to go on. It fills
 * in the GC phase and, where they are empty, the trace and the story of the block at `address`. */
__attribute__((cold, format(printf, 2, 3))) void ta_found(struct ta_finding finding,
                                                          const char *format, ...);

/* The same, for a fault after which the heap is sound, or which the caller mends. Under
 * --keep-going it returns too. Findings of one kind with one culprit are reported once, and
 * counted. */
__attribute__((cold, format(printf, 2, 3))) void ta_found_survivable(struct ta_finding finding,
                                                                     const char *format, ...);

/* Calls `work(argument)` on a stack that has room for writing a report, which a signal handler's
 * has not. One thread at a time gets that stack. It leaves errno as it was. */
void ta_on_spare_stack(void (*work)(void *argument), void *argument);

/* Starts a finding for a fault that is happening right now, so that the innermost C function of the
 * program is to blame. If a tail call has removed its frame, the culprit is `otherwise`. */
struct ta_finding ta_caught_in_the_act(enum ta_fault fault, uintptr_t otherwise);

/* What is known of the block, young or old, that holds or last held `address`. */
struct ta_story ta_story_of(const void *address);

#endif
