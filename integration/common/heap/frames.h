/* A frame is what the runtime calls a backtrace slot. In bytecode it is a place in the code. In
 * native code it is the address of a descriptor, or that of an allocation's source plus 2. */
#ifndef TREEALLOC_INTEGRATION_COMMON_HEAP_FRAMES_H
#define TREEALLOC_INTEGRATION_COMMON_HEAP_FRAMES_H

#include "integration/common/heap/adapter.h"

/* How many blocks are allocated at a descriptor; 0 for a call. */
size_t ta_allocation_count(const frame_descr *descriptor);

/* The frame of the one that lies `offset_bytes` from their start; or 0 if its source is unknown. */
uintptr_t ta_allocation_frame(const frame_descr *descriptor, size_t offset_bytes);

#endif
