/* Gives red zones to the blocks of a small unmarshalled value, so that a read at the wrong type is
 * trapped. The runtime packs them into one young block. unmarshalled.c wraps the two primitives
 * behind Marshal and input_value, and promotes their result at once. That takes a minor collection,
 * so it is done under Valgrind or --stress alone, and ever more rarely at each place. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_YOUNG_UNMARSHALLED_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_YOUNG_UNMARSHALLED_H

#include "integration/common/family.h"

TA_SHARED value caml_input_value(value channel);
TA_SHARED value caml_input_value_from_bytes(value bytes, value offset);

#endif
