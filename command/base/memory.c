#include "command/base/memory.h"

#include "command/base/failure.h"

#include <stdlib.h>

void *ta_allocated(void *memory) {
  if (memory == NULL)
    ta_fail(TA_EXIT_FAILURE, "out of memory");
  return memory;
}

void *ta_allocate(size_t count, size_t bytes) {
  return ta_allocated(calloc(count == 0 ? 1 : count, bytes));
}
