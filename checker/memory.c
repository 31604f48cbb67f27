#include "checker/memory.h"

#include "checker/outages.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { EXIT_OWN_FAILURE = 125, FIRST_CAPACITY = 256 };

void ta_out_of_memory(void) {
  fputs("treealloc: the checker is out of memory; it needs about three times the program's heap\n",
        stderr);
  _exit(EXIT_OWN_FAILURE);
}

void ta_fail_to_protect(void) {
  fputs("treealloc: the checker is out of memory or of mappings: mprotect failed; see ulimit -d "
        "and vm.max_map_count\n",
        stderr);
  _exit(EXIT_OWN_FAILURE);
}

void *ta_pages(size_t bytes) {
  void *pages =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED)
    ta_out_of_memory();
  return pages;
}

void ta_pages_free(void *pages, size_t bytes) {
  if (pages != NULL)
    munmap(pages, bytes);
}

void *ta_pages_once(void *_Atomic *place, size_t bytes) {
  void *earlier = *place;
  if (earlier != NULL)
    return earlier;
  void *pages = ta_pages(bytes);
  if (!atomic_compare_exchange_strong(place, &earlier, pages))
    ta_pages_free(pages, bytes);
  return *place;
}

bool ta_is_mapped(const void *address) {
  const int saved_errno = errno;
  unsigned char resident = 0;
  void *const page = (void *)((uintptr_t)address & -(uintptr_t)getpagesize());
  const bool mapped = mincore(page, 1, &resident) == 0;
  if (!mapped && errno != ENOMEM)
    ta_outage_announce(TA_OUTAGE_MAPPINGS, errno);
  errno = saved_errno;
  return mapped;
}

void *ta_make_room(void *items, size_t count, size_t *capacity, size_t item_bytes) {
  if (count < *capacity)
    return items;
  *capacity = count == 0 ? FIRST_CAPACITY : 2 * count;
  void *larger = reallocarray(items, *capacity, item_bytes);
  if (larger == NULL)
    ta_out_of_memory();
  return larger;
}
