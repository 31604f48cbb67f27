#include "alloc/pages.h"

#include "alloc/arena.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

static uintptr_t page_start(uintptr_t address) {
  return address & -(uintptr_t)getauxval(AT_PAGESZ);
}

bool ta_page_is_resident(const void *address) {
  unsigned char state = 1; /* if the kernel will not tell */
  const int saved_errno = errno;
  mincore((void *)page_start((uintptr_t)address), 1, &state);
  errno = saved_errno;
  return (state & 1U) != 0;
}

void ta_pages_purge_within(void *start, size_t bytes) {
  const uintptr_t first = page_start((uintptr_t)start + getauxval(AT_PAGESZ) - 1);
  const uintptr_t end = page_start((uintptr_t)start + bytes);
  if (first < end)
    ta_arena_purge((struct ta_mapping){(void *)first, end - first});
}
