#include "alloc/malloc_limits.h"

#include <errno.h>
#include <stdlib.h>

/* Freeing a block of this size or more leaves glibc's limits alone. */
enum { UNHEEDED_BYTES = 32 << 20 };

static size_t next_decoy_bytes = TA_LEAST_DECOY_BYTES;

void ta_malloc_limits_raise(size_t bytes) {
  size_t decoy_bytes = __atomic_load_n(&next_decoy_bytes, __ATOMIC_RELAXED);
  if (bytes < decoy_bytes || bytes >= UNHEEDED_BYTES)
    return;
  while (2 * decoy_bytes <= bytes && decoy_bytes < TA_MOST_DECOY_BYTES)
    decoy_bytes *= 2;
  __atomic_store_n(&next_decoy_bytes,
                   decoy_bytes < TA_MOST_DECOY_BYTES ? 2 * decoy_bytes : UNHEEDED_BYTES,
                   __ATOMIC_RELAXED);
  const int saved_errno = errno;
  /* The compiler would remove both calls if the pointer were not volatile. */
  void *volatile decoy = malloc(decoy_bytes + TA_DECOY_EXTRA_BYTES);
  free(decoy);
  errno = saved_errno;
}

/* musl has none, and keeps little: it unmaps any block of 128 KiB or more as that is freed. */
__attribute__((weak)) int malloc_trim(size_t pad);

void ta_malloc_trim(void) {
  if (malloc_trim != NULL)
    malloc_trim(0);
}
