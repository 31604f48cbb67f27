/* Watching the process's peak RSS while the heap keeps idle memory.
 *
 * The stock heap hands the memory of large blocks back to malloc, where bigarrays and C libraries
 * use it again. They cannot use ours. So when something else raises the peak while we keep memory
 * for later, some of that has to go back to the system.
 *
 * Linux starts a program's peak at the size of the process that started it, so no rise shows below
 * that.
 */
#ifndef TREEALLOC_ALLOC_PEAK_H
#define TREEALLOC_ALLOC_PEAK_H

#include <stddef.h>
#include <stdint.h>

enum {
  /* The heap's own latest growth may still be faulting in, so a smaller rise proves nothing. */
  TA_PEAK_LEAST_RISE_BYTES = 4 << 20,
  /* After memory has gone back, the next rise shows only once that much has been used up again. So
   * this multiple goes back, and the peak then creeps up by a sixteenth of the other growth. */
  TA_PEAK_YIELD_FACTOR = 16,
  /* To keep pauses short, this much goes back at a time, or as much as has just come. */
  TA_PEAK_PORTION_BYTES = 8 << 20,
};

/* Starts all zero. */
struct ta_peak {
  size_t bytes; /* when the watch began; 0 if there is no watch */
  size_t due_bytes;
  uint64_t looked_ns;
};

/* Ends the watch, because no memory is idle or the heap itself grows. */
static inline void ta_peak_forget(struct ta_peak *peak) {
  peak->bytes = peak->due_bytes = 0;
}

/* Starts a watch or goes on with one, and returns how many idle bytes should go back now. It makes
 * at most one system call in a millisecond. */
size_t ta_peak_watch(struct ta_peak *peak);

#endif
