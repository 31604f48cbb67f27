/* Which settings to try, and how often.
 *
 *   1. A probe changes both sizes, to see whether the program overrides them.
 *   2. Each dimension is varied alone.
 *   3. The effects are multiplied out, and the best of the predicted combinations are run.
 *   4. The leaders and the baseline run in turns, so that a noisy spell hits them all. The leaders
 *      are chosen again for each round, since one may have been lucky.
 *
 * Under a budget, steps 2 and 3 end early enough to leave time for step 4. */
#ifndef TREEALLOC_COMMAND_TUNE_SEARCH_H
#define TREEALLOC_COMMAND_TUNE_SEARCH_H

#include "command/tune/study.h"

/* The bound on a search that runs each leader `repeats` times. */
size_t ta_search_most_runs(size_t repeats);

void ta_search(struct ta_study *study);

#endif
