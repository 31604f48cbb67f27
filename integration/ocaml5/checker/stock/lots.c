/* Lots are cut from a few large regions of address space. A region holds either pools or large
 * blocks, and has a table that describes its lots. Lots are never split or merged: one that the
 * runtime gives back joins a queue of lots of its size. It is used again only once that queue is
 * long, so that a stale pointer into it goes on being caught for a while. */
#include "integration/ocaml5/checker/stock/lots.h"

#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "integration/common/checker/host_major.h"

#include <pthread.h>
#include <sys/mman.h>

enum {
  POOL_BYTES = Bsize_wsize(POOL_WSIZE),
  /* Large lots start at multiples of this. It exceeds the runtime's bookkeeping for a large block,
   * so the block's header is always in the lot's first grain. */
  GRAIN_BYTES = 256,
  /* The sizes of lots are numbered. 0 is a pool, and large lots have four sizes to each doubling.
   */
  SIZES = 256,
  MOST_REGIONS = 128,
  LEAST_REGION_BYTES = 64 << 20,
  /* How much a queue must hold before its oldest lot is used again. */
  WAITING_POOL_BYTES = 64 << 20,
  WAITING_LARGE_BYTES = 1 << 20,
  /* The pages of a large lot of this size or more go back to the system while it waits. */
  LEAST_PURGED_BYTES = 64 << 10,
};

struct lot {
  char *next_waiting;
  /* For a pool, the size of a slot. For a large block, its header's offset in the lot. It is 0
   * until ta_lot_note has seen a block there. */
  uint16_t layout_words;
  uint8_t size; /* the number of its size: see SIZES */
  bool waiting; /* it has been given back, and is in its queue */
};

/* Regions are only added, so they are read without the mutex. */
static struct region {
  char *start;
  size_t bytes, grain_bytes;
  atomic_size_t used_bytes;
  struct lot *lots; /* an entry for each grain, of which only a lot's first is filled in */
} regions[MOST_REGIONS];
static atomic_size_t region_count, bytes_in_use;

static struct queue {
  char *first, *last;
  size_t length;
} queues[SIZES];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static size_t bytes_of(unsigned size) {
  return size == 0 ? POOL_BYTES : (size_t)(4 + size % 4) * GRAIN_BYTES << size / 4;
}

static const struct region *region_of(const void *address) {
  for (size_t i = region_count; i-- > 0;)
    if ((uintptr_t)address - (uintptr_t)regions[i].start < regions[i].used_bytes)
      return &regions[i];
  return NULL;
}

static struct lot *lot_in(const struct region *region, const void *address) {
  return &region->lots[(size_t)((const char *)address - region->start) / region->grain_bytes];
}

static struct lot *lot_at(const void *address) {
  return lot_in(region_of(address), address);
}

static struct region *add_region(size_t bytes, size_t grain_bytes) {
  char *start = region_count == MOST_REGIONS
                    ? MAP_FAILED
                    : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    return NULL;
  ta_memcheck_forbid(start, bytes);
  struct region *region = &regions[region_count];
  region->start = start;
  region->bytes = bytes;
  region->grain_bytes = grain_bytes;
  region->lots = ta_pages((bytes / grain_bytes + 1) * sizeof *region->lots);
  region_count++;
  return region;
}

static char *cut(unsigned size) {
  static struct region *open[2];
  struct region **region = &open[size != 0];
  const size_t bytes = bytes_of(size);
  if (*region == NULL || (*region)->bytes - (*region)->used_bytes < bytes) {
    const size_t share_bytes = bytes_in_use / 2 + LEAST_REGION_BYTES;
    struct region *added = add_region(bytes + share_bytes, size == 0 ? POOL_BYTES : GRAIN_BYTES);
    if (added == NULL)
      return NULL;
    *region = added;
  }
  return (*region)->start + atomic_fetch_add(&(*region)->used_bytes, bytes);
}

static void *take(unsigned size, size_t accessible_bytes) {
  struct queue *queue = &queues[size];
  pthread_mutex_lock(&mutex);
  const size_t least_bytes = size == 0 ? WAITING_POOL_BYTES : WAITING_LARGE_BYTES;
  char *start = queue->length * bytes_of(size) > least_bytes ? NULL : cut(size);
  if (start == NULL && queue->length != 0) {
    start = queue->first;
    queue->first = lot_at(start)->next_waiting;
    queue->length--;
    if (size == 0)
      ta_protect(start, POOL_BYTES, true);
  }
  if (start != NULL) {
    *lot_at(start) = (struct lot){.size = (uint8_t)size};
    bytes_in_use += bytes_of(size);
    ta_memcheck_undefine(start, accessible_bytes);
  }
  pthread_mutex_unlock(&mutex);
  return start;
}

static void give(char *start) {
  struct lot *lot = lot_at(start);
  struct queue *queue = &queues[lot->size];
  const size_t bytes = bytes_of(lot->size);
  ta_memcheck_forbid(start, bytes);
  if (lot->size == 0 || bytes >= LEAST_PURGED_BYTES) {
    const size_t skipped_bytes = -(uintptr_t)start & (ta_page_bytes() - 1);
    madvise(start + skipped_bytes, (bytes - skipped_bytes) & -ta_page_bytes(), MADV_DONTNEED);
  }
  pthread_mutex_lock(&mutex);
  lot->waiting = true;
  *(queue->length++ == 0 ? &queue->first : &lot_at(queue->last)->next_waiting) = start;
  queue->last = start;
  bytes_in_use -= bytes;
  pthread_mutex_unlock(&mutex);
}

void *treealloc_checker_take_large(size_t bytes) {
  if (bytes >> TA_ADDRESS_LOG != 0)
    return NULL;
  unsigned size = 1;
  while (bytes_of(size) < bytes)
    size++;
  return take(size, bytes);
}

void treealloc_checker_give_large(void *memory) {
  give(memory);
}

void *treealloc_checker_take_pool(uintnat bytes, int reserve_only) {
  if (bytes != POOL_BYTES || reserve_only != 0)
    caml_fatal_error("treealloc: this runtime does not map its pools one at a time");
  return take(0, Bsize_wsize(POOL_HEADER_WSIZE));
}

void treealloc_checker_give_pool(void *memory, uintnat bytes) {
  ta_protect(memory, bytes, false);
  give(memory);
}

void ta_lot_note(const ta_word *block, size_t words) {
  const struct region *region = region_of(block);
  const size_t offset_bytes = (size_t)((const char *)block - region->start) % GRAIN_BYTES;
  lot_in(region, block)->layout_words =
      (uint16_t)(ta_fits_a_pool(words) ? wsize_sizeclass[sizeclass_wsize[words]]
                                       : Wsize_bsize(offset_bytes));
}

/* The runtime puts a pool's spare words before its first slot, so the last slot ends the pool. */
static struct ta_slots slots_of(char *start, const struct lot *lot) {
  const size_t words = Wsize_bsize(bytes_of(lot->size));
  const size_t layout_words = lot->layout_words;
  if (lot->waiting || layout_words == 0)
    return (struct ta_slots){0};
  if (lot->size != 0)
    return (struct ta_slots){(ta_word *)start + layout_words, 1, words - layout_words, false};
  const size_t count = (words - POOL_HEADER_WSIZE) / layout_words;
  return (struct ta_slots){(ta_word *)start + words - count * layout_words, count, layout_words,
                           true};
}

struct ta_slots ta_lot_slots(const void *address) {
  const struct region *region = region_of(address);
  if (region == NULL)
    return (struct ta_slots){0};
  const struct lot *lot = lot_in(region, address);
  while (region->grain_bytes == GRAIN_BYTES && lot->size == 0)
    lot--;
  return slots_of(region->start + (size_t)(lot - region->lots) * region->grain_bytes, lot);
}

void ta_lots_walk(void (*visit)(struct ta_slots slots, void *context), void *context) {
  for (const struct region *region = regions; region < regions + region_count; region++) {
    for (char *start = region->start; start < region->start + region->used_bytes;) {
      const struct lot *lot = lot_in(region, start);
      const struct ta_slots slots = slots_of(start, lot);
      if (slots.count != 0)
        visit(slots, context);
      start += bytes_of(lot->size);
    }
  }
}

bool ta_major_holds(const void *address) {
  return region_of(address) != NULL;
}

bool ta_compaction_left(const void *address) {
  const struct region *region = region_of(address);
  return region != NULL && region->grain_bytes == POOL_BYTES && lot_in(region, address)->waiting;
}

void ta_major_each_range(void (*visit)(const void *start, const void *end)) {
  for (const struct region *region = regions; region < regions + region_count; region++) {
    const char *start = region->start;
    const char *const end = start + region->used_bytes;
    for (const char *pool = start; region->grain_bytes == POOL_BYTES && pool < end;
         pool += POOL_BYTES) {
      if (!lot_in(region, pool)->waiting)
        continue;
      if (start < pool)
        visit(start, pool);
      start = pool + POOL_BYTES;
    }
    if (start < end)
      visit(start, end + (-(uintptr_t)end & (ta_page_bytes() - 1)));
  }
}

size_t ta_major_words(void) {
  return Wsize_bsize(bytes_in_use);
}

size_t ta_major_used_words(void) {
  return ta_major_words();
}
