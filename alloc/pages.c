#include "alloc/pages.h"

#include "alloc/arena.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

static uintptr_t page_start(uintptr_t address) {
  return address & -(uintptr_t)getauxval(AT_PAGESZ);
}

bool ta_page_is_resident(const void *address) {
  unsigned char state = 0;
  const int saved_errno = errno;
  if (mincore((void *)page_start((uintptr_t)address), 1, &state) != 0)
    state = errno != ENOMEM; /* it is not mapped, or else the kernel will not tell */
  errno = saved_errno;
  return (state & 1U) != 0;
}

bool ta_pages_are_resident_beyond(const void *end) {
  enum { MALLOC_HEADER_BYTES = 64 }; /* at most, which malloc has just written after `end` */
  return ta_page_is_resident((const char *)end + MALLOC_HEADER_BYTES + getauxval(AT_PAGESZ));
}

void ta_pages_purge_within(void *start, size_t bytes) {
  const uintptr_t first = page_start((uintptr_t)start + getauxval(AT_PAGESZ) - 1);
  const uintptr_t end = page_start((uintptr_t)start + bytes);
  if (first < end)
    ta_arena_purge((struct ta_mapping){(void *)first, end - first});
}
