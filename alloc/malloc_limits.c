#include "alloc/malloc_limits.h"

#include <errno.h>
#include <stdlib.h>

/* glibc's limit for mapping starts at the first, and a block above the second leaves it alone. */
enum { FIRST_LIMIT_BYTES = 128 << 10, MOST_LIMIT_BYTES = 32 << 20 };

static size_t limit_bytes = FIRST_LIMIT_BYTES;

void ta_malloc_limits_raise(size_t bytes) {
  if (bytes <= __atomic_load_n(&limit_bytes, __ATOMIC_RELAXED) || bytes >= MOST_LIMIT_BYTES)
    return;
  __atomic_store_n(&limit_bytes, bytes, __ATOMIC_RELAXED);
  const int saved_errno = errno;
  void *volatile block = malloc(bytes); /* or the compiler would remove both calls */
  free(block);
  errno = saved_errno;
}
