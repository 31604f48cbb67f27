#include "alloc/paging.h"

#include "alloc/clock.h"

enum {
  SMALL_PAGE_BYTES = 4096,
  SAMPLE_BYTES = 16 * SMALL_PAGE_BYTES,
  /* Until small pages are measured, they are taken to be as quick as on good hardware. */
  PRESUMED_SMALL_NS = 400000,
  /* A huge page also saves misses in the TLB later, so it may cost this many times as much. */
  HUGE_PAGE_WORTH = 2,
};

/* In the thread's own time, which a busy machine does not inflate. */
static uint64_t time_faults(volatile char *start, size_t bytes) {
  const uint64_t before_ns = ta_clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
  for (size_t offset = 0; offset < bytes; offset += SMALL_PAGE_BYTES)
    start[offset] = 0;
  return ta_clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
}

static void abstain(struct ta_paging *paging) {
  if (paging->abstention_bytes == 0)
    paging->abstention_bytes = TA_LEAST_ABSTENTION_BYTES;
  else if (paging->abstention_bytes < TA_MOST_ABSTENTION_BYTES)
    paging->abstention_bytes *= 2;
  paging->left_bytes = paging->abstention_bytes;
}

void ta_paging_learn(struct ta_paging *paging, void *start, size_t bytes) {
  if (!ta_paging_prefers_huge(paging)) {
    const uint64_t ns = time_faults(start, SAMPLE_BYTES) * (TA_HUGE_PAGE_BYTES / SAMPLE_BYTES);
    paging->small_ns = paging->small_ns == 0 ? ns : (3 * paging->small_ns + ns) / 4;
    paging->left_bytes -= bytes < paging->left_bytes ? bytes : paging->left_bytes;
  } else if ((uintptr_t)start % TA_HUGE_PAGE_BYTES == 0 && bytes >= TA_HUGE_PAGE_BYTES) {
    const uint64_t small_ns = paging->small_ns == 0 ? PRESUMED_SMALL_NS : paging->small_ns;
    if (time_faults(start, 1) > HUGE_PAGE_WORTH * small_ns)
      abstain(paging);
    else
      paging->abstention_bytes = 0;
  }
}
