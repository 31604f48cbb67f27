/* Records how the heap and the live data change as the program allocates. The measure of progress
 * is words and not time, so that a busy machine gives the same course. */
#ifndef TREEALLOC_TIMER_COURSE_H
#define TREEALLOC_TIMER_COURSE_H

#include <stdint.h>

/* Adds the record's present figures to its `progress`. Only the main domain calls this. */
void ta_course_advance(void);

/* Call the first as a cycle marks its roots, and the second once it is known how much it found
 * live, at most two cycles later. `cycle` is any number that goes up by one for each. */
void ta_course_marking_starts(uint64_t cycle);
void ta_course_marked(uint64_t cycle, uint64_t live_words);

/* Call in a forked child. */
void ta_course_forget(void);

#endif
