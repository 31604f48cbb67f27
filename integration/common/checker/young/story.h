/* Reconstructs the history of a young block, for a report. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_YOUNG_STORY_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_YOUNG_STORY_H

#include "checker/history.h"

/* What is known of the block that holds or held `address`, which is in any domain's lane of the
 * area. The story's `block` is NULL if nothing is. */
struct ta_story ta_young_story(const void *address);

#endif
