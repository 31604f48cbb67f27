/* The kernel as the unit tests see it. The linker's --wrap sends mmap, munmap and madvise here, so
 * that a test can have them refused: qemu-user ignores the limits that would do it. The clock and
 * the peak RSS are here too, so that no test depends on what the machine really does. */
#ifndef TREEALLOC_TESTS_UNIT_KERNEL_H
#define TREEALLOC_TESTS_UNIT_KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct kernel {
  size_t largest_bytes; /* of a mapping that is granted */
  bool ignores_hints, refuses_unmapping, refuses_advice;
  size_t mappings; /* asked for */
  int last_advice;
  uint64_t tick_ns; /* from each reading of the clock to the next */
  enum { REALLY_RESIDENT, ALL_RESIDENT, NONE_RESIDENT } residency; /* what mincore says */
  size_t peak_bytes, usage_readings;                               /* for getrusage */
};

extern struct kernel kernel;

/* Grants everything, and counts afresh. Fails the test if TREEALLOC_TEST_PAGE_BYTES is set and is
 * not the size of a page. */
void kernel_reset(void);

#endif
