#include "fuzz/freelist/system.h"

#include "alloc/arena.h"
#include "fuzz/freelist/collector.h"
#include "fuzz/freelist/subject.h"

#include <errno.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The linker's --wrap sends the arena's calls here. */
void *__real_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset);
void *__wrap_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset);
int __real_munmap(void *address, size_t bytes);
int __wrap_munmap(void *address, size_t bytes);
int __wrap_getrusage(int who, struct rusage *usage);

enum { ZONE_BYTES = 16 << 20, DIRTY_BYTES = 64 << 10, GARBAGE_BYTES = 64 };
static const uintptr_t arena_bytes = (uintptr_t)1 << TA_ARENA_LOG;
static const uintptr_t region_bytes = 8 * ((uintptr_t)1 << TA_ARENA_LOG);

static uintptr_t region;
static char *zones[SYSTEM_ZONES];

static struct run {
  size_t granted, refused, refusals;
  size_t nodes, mapped_bytes, returned_bytes;
  uintptr_t static_start, static_end;
  unsigned zone;
  size_t offset_bytes;
  size_t piece_count;
  struct piece {
    char *start; /* of the chunk's head */
    size_t bytes;
    bool in_page_table;
  } pieces[MODEL_MAX_CHUNKS];
} run;

uintptr_t system_arena_base(void) {
  return region + 2 * arena_bytes;
}

static void map_zones(void) {
  /* Without this, the kernel would spend most of the fuzzer's time zeroing a huge page for each
   * chunk. */
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  region = getauxval(AT_RANDOM) / 3 & -region_bytes;
  const uintptr_t places[SYSTEM_ZONES] = {region, system_arena_base() - ZONE_BYTES,
                                          system_arena_base() + arena_bytes / 16 * 5,
                                          region + region_bytes - ZONE_BYTES};
  for (unsigned zone = 0; zone < SYSTEM_ZONES; zone++) {
    zones[zone] = __real_mmap((void *)places[zone], ZONE_BYTES, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if ((uintptr_t)zones[zone] != places[zone])
      model_fail("the harness cannot map memory at %p", (void *)places[zone]);
    ASAN_POISON_MEMORY_REGION(zones[zone], ZONE_BYTES);
  }
}

void system_start(void) {
  if (region == 0)
    map_zones();
  run = (struct run){0};
}

void system_stop(void) {
  if (run.nodes != 0 || run.mapped_bytes != 0 || run.piece_count != 0)
    model_fail("%zu nodes, %zu mapped bytes and %zu chunks were never given back", run.nodes,
               run.mapped_bytes, run.piece_count);
}

void system_place_chunks(unsigned zone, size_t offset_words) {
  run.zone = zone;
  run.offset_bytes = offset_words * sizeof(ta_word);
}

void system_refuse(size_t granted, size_t refused) {
  run.granted = granted;
  run.refused = refused;
}

size_t system_refusals(void) {
  return run.refusals;
}

size_t system_mapped_bytes(void) {
  return run.mapped_bytes;
}

bool system_is_mapped(const void *address) {
  unsigned char resident = 0;
  const uintptr_t page = (uintptr_t)address & -getauxval(AT_PAGESZ);
  return page - system_arena_base() < (uintptr_t)MODEL_PAGES * TA_HUGE_PAGE_BYTES &&
         mincore((void *)page, 1, &resident) == 0;
}

size_t system_footprint_bytes(void) {
  return run.mapped_bytes - model_pages_purged(&model_pages, &model) * TA_HUGE_PAGE_BYTES;
}

size_t system_returned_bytes(void) {
  return run.returned_bytes;
}

static bool grant(void) {
  if (run.granted > 0) {
    run.granted--;
  } else if (run.refused > 0) {
    run.refused--;
    run.refusals++;
    return false;
  }
  return true;
}

static bool grant_chunk(size_t bytes) {
  if (Caml_state->stat_heap_chunks < SYSTEM_MOST_CHUNKS &&
      run.mapped_bytes / sizeof(ta_word) <= SYSTEM_MOST_WORDS &&
      (size_t)Caml_state->stat_heap_wsz + bytes / sizeof(ta_word) <= SYSTEM_MOST_WORDS)
    return grant();
  run.refusals++;
  return false;
}

void *system_allocate_node(size_t count, size_t bytes) {
  if (!grant())
    return NULL;
  run.nodes++;
  return calloc(count, bytes);
}

void system_free_node(void *node) {
  run.nodes--;
  free(node);
}

static bool is_in_region(const void *address) {
  return region != 0 && (uintptr_t)address - region < region_bytes;
}

void *__wrap_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset) {
  if (is_in_region(address) && !grant_chunk(bytes)) {
    errno = ENOMEM;
    return MAP_FAILED;
  }
  void *const start = __real_mmap(address, bytes, protection, flags, file, offset);
  run.mapped_bytes += is_in_region(start) ? bytes : 0;
  return start;
}

/* The harness's own memory must not look like a program's, or no input could be replayed. */
int __wrap_getrusage(int who, struct rusage *usage) {
  (void)who;
  *usage = (struct rusage){.ru_maxrss = 1};
  return 0;
}

int __wrap_munmap(void *address, size_t bytes) {
  if (is_in_region(address)) {
    run.mapped_bytes -= bytes;
    run.returned_bytes += bytes;
    model_pages_unmap(&model_pages, address, bytes);
  }
  return __real_munmap(address, bytes);
}

/* Takes the place of libc's, whose names its parameters have. */
int madvise(void *addr, size_t len, int advice) {
  const bool purges = advice == MADV_DONTNEED && is_in_region(addr);
  if (purges) {
    collector_note_chunks();
    model_pages_purge(&model_pages, &model, addr, len);
    run.returned_bytes += len;
    if (system_footprint_bytes() < Bsize_wsize(subject_held_words()))
      model_fail("the page at %p was purged, though it is held", addr);
  }
  const int result = (int)syscall(SYS_madvise, addr, len, advice);
  if (purges) {
    memset(addr, 0xb5, GARBAGE_BYTES);
    memset((char *)addr + len - GARBAGE_BYTES, 0xb5, GARBAGE_BYTES);
  }
  return result;
}

static struct piece *piece_within(const char *start, size_t bytes) {
  for (struct piece *piece = run.pieces; piece < run.pieces + run.piece_count; piece++)
    if (piece->start < start + bytes && start < piece->start + piece->bytes)
      return piece;
  return NULL;
}

static char *find_gap(size_t bytes) {
  for (unsigned tries = 0; tries < SYSTEM_ZONES; tries++) {
    char *const zone = zones[(run.zone + tries) % SYSTEM_ZONES];
    char *start = zone + run.offset_bytes;
    for (const struct piece *other; (other = piece_within(start, bytes)) != NULL;)
      start = other->start + other->bytes;
    if (start + bytes <= zone + ZONE_BYTES)
      return start;
  }
  run.refusals++;
  return NULL;
}

char *caml_alloc_for_heap(asize_t chunk_bytes) {
  const size_t bytes = sizeof(heap_chunk_head) + chunk_bytes;
  char *const start = grant_chunk(chunk_bytes) ? find_gap(bytes) : NULL;
  if (start == NULL)
    return NULL;
  run.pieces[run.piece_count++] = (struct piece){start, bytes, false};
  ASAN_UNPOISON_MEMORY_REGION(start, bytes);
  memset(start, 0xd7, bytes < DIRTY_BYTES ? bytes : DIRTY_BYTES);
  return ta_chunk_format(start, bytes);
}

static struct piece *piece_of(const char *chunk) {
  struct piece *piece = piece_within(chunk, 1);
  if (piece == NULL || piece->start + sizeof(heap_chunk_head) != chunk)
    model_fail("%p is not a chunk from caml_alloc_for_heap", (const void *)chunk);
  return piece;
}

void caml_free_for_heap(char *chunk) {
  struct piece *piece = piece_of(chunk);
  if (piece->in_page_table)
    model_fail("the chunk %p was freed while in the page table", (void *)chunk);
  ASAN_POISON_MEMORY_REGION(piece->start, piece->bytes);
  *piece = run.pieces[--run.piece_count];
}

int treealloc_stock_page_table_add(int kind, void *start, void *end) {
  if (kind == In_static_data) {
    run.static_start = (uintptr_t)start;
    run.static_end = (uintptr_t)end;
    return 0;
  }
  struct piece *piece = piece_of(start);
  if (kind != In_heap || end != piece->start + piece->bytes)
    model_fail("the page table got a wrong entry for the chunk %p", start);
  piece->in_page_table = grant();
  return piece->in_page_table ? 0 : -1;
}

int treealloc_stock_page_table_remove(int kind, void *start, void *end) {
  if (kind == In_static_data) {
    run.static_end = 0;
    return 0;
  }
  struct piece *piece = piece_of(start);
  if (kind == In_heap && end == piece->start + piece->bytes)
    piece->in_page_table = false;
  return 0;
}

int treealloc_stock_page_table_lookup(void *address) {
  if ((uintptr_t)address >= run.static_start && (uintptr_t)address < run.static_end)
    return In_static_data;
  const struct piece *piece = piece_within(address, 1);
  return piece != NULL && piece->in_page_table &&
                 (char *)address >= piece->start + sizeof(heap_chunk_head)
             ? In_heap
             : 0;
}
