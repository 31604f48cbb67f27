/* What the timer notes about each minor collection in both families, besides its time. */
#ifndef TREEALLOC_INTEGRATION_COMMON_TIMER_MINORS_H
#define TREEALLOC_INTEGRATION_COMMON_TIMER_MINORS_H

#include "timer/record.h"

/* Takes a sample of the young allocation that is waiting for the runtime. It stands for `words`. */
void ta_minors_sample(uint64_t words);

/* Call as a minor collection starts, after setting any cause that only the family can see. Counts
 * it, with its cause and the depth of the stack. */
void ta_minors_begin(uint64_t stack_bytes);

#endif
