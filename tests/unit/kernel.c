#include "tests/unit/rig.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

__typeof__(mmap) __real_mmap, __wrap_mmap;
__typeof__(munmap) __real_munmap, __wrap_munmap;
__typeof__(madvise) __real_madvise, __wrap_madvise;
__typeof__(mincore) __real_mincore, __wrap_mincore;
__typeof__(clock_gettime) __wrap_clock_gettime;
int __wrap_getrusage(int who, struct rusage *usage);

struct kernel kernel = {.largest_bytes = SIZE_MAX};

void kernel_reset(void) {
  kernel = (struct kernel){.largest_bytes = SIZE_MAX};
  const char *const page_bytes = getenv("TREEALLOC_TEST_PAGE_BYTES");
  if (page_bytes != NULL)
    assert_int_equal(getpagesize(), strtoul(page_bytes, NULL, 10));
}

/* An emulator's host has smaller pages, and would accept what the real kernel does not. */
static void require_page_start(const void *address) {
  assert_int_equal((uintptr_t)address % (uintptr_t)getpagesize(), 0);
}

static int refuse(void) {
  errno = ENOMEM;
  return -1;
}

void *__wrap_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset) {
  require_page_start(address);
  kernel.mappings++;
  if (bytes > kernel.largest_bytes)
    return (void *)(intptr_t)refuse();
  return __real_mmap(kernel.ignores_hints ? NULL : address, bytes, protection, flags, file, offset);
}

int __wrap_munmap(void *address, size_t bytes) {
  require_page_start(address);
  return kernel.refuses_unmapping ? refuse() : __real_munmap(address, bytes);
}

int __wrap_madvise(void *address, size_t bytes, int advice) {
  require_page_start(address);
  require_page_start((char *)address + bytes);
  kernel.last_advice = advice;
  return kernel.refuses_advice ? refuse() : __real_madvise(address, bytes, advice);
}

int __wrap_mincore(void *address, size_t bytes, unsigned char *states) {
  if (kernel.residency == REALLY_RESIDENT)
    return __real_mincore(address, bytes, states);
  *states = kernel.residency == ALL_RESIDENT;
  return 0;
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *now) {
  static uint64_t ns;
  (void)clock;
  ns += kernel.tick_ns;
  *now = (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
  return 0;
}

int __wrap_getrusage(int who, struct rusage *usage) {
  (void)who;
  kernel.usage_readings++;
  *usage = (struct rusage){.ru_maxrss = (long)(kernel.peak_bytes / 1024)};
  return 0;
}
