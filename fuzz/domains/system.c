#include "fuzz/domains/system.h"

#include "fuzz/domains/model/model.h"

#include <errno.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>

/* The linker's --wrap sends the arena's calls here. */
__typeof__(mmap) __real_mmap, __wrap_mmap;
__typeof__(munmap) __real_munmap, __wrap_munmap;
__typeof__(madvise) __real_madvise, __wrap_madvise;
__typeof__(mincore) __wrap_mincore;
__typeof__(clock_gettime) __wrap_clock_gettime;
int __wrap_getrusage(int who, struct rusage *usage);

enum { WINDOW_BYTES = SYSTEM_WINDOW_SLABS * TA_SLAB_BYTES };
static const uintptr_t arena_bytes = (uintptr_t)1 << TA_ARENA_LOG;
static const uintptr_t depot_bytes = (uintptr_t)TA_DEPOT_ARENAS << TA_ARENA_LOG;

static uintptr_t base;

static struct run {
  struct quota {
    size_t granted, refused;
  } quotas[SYSTEM_REQUESTS];
  size_t refusals, nodes, headrooms;
  size_t peak_bytes;
  time_t seconds;
  uint8_t residency;
  bool is_mapped[SYSTEM_SLABS];
} run;

static void map_windows(void) {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  /* The alignment gives the index the same shape when an input is replayed. */
  const uintptr_t place = getauxval(AT_RANDOM) / 3 & -depot_bytes;
  for (size_t window = 0; window < SYSTEM_WINDOWS; window++) {
    void *const start = (void *)(place + window * arena_bytes);
    if (__real_mmap(start, WINDOW_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                    0) != start)
      model_fail("the harness cannot map memory at %p", start);
    ASAN_POISON_MEMORY_REGION(start, WINDOW_BYTES);
  }
  base = place;
}

uintptr_t system_start(void) {
  if (base == 0)
    map_windows();
  run = (struct run){0};
  return base;
}

void system_stop(void) {
  if (run.nodes != 0 || pieces_count() != 0)
    model_fail("%zu nodes and %zu guests were never given back", run.nodes, pieces_count());
  if (run.headrooms != 0)
    model_fail("the reserve was never given back");
  for (size_t slab = 0; slab < SYSTEM_SLABS; slab++)
    if (run.is_mapped[slab])
      model_fail("the slab at %p was never given back", (const void *)system_slab(slab));
}

void system_refuse(enum system_request request, size_t granted, size_t refused) {
  run.quotas[request] = (struct quota){granted, refused};
}

size_t system_refusals(void) {
  return run.refusals;
}

static bool grant(enum system_request request) {
  struct quota *const quota = &run.quotas[request];
  if (quota->granted > 0) {
    quota->granted--;
  } else if (quota->refused > 0) {
    quota->refused--;
    run.refusals += request != SYSTEM_ADVICE;
    errno = ENOMEM;
    return false;
  }
  return true;
}

bool system_grants_malloc(bool has_room) {
  run.refusals += !has_room;
  return has_room && grant(SYSTEM_NODE);
}

static void *allocate_node(size_t count, size_t bytes) {
  if (!grant(SYSTEM_NODE))
    return NULL;
  run.nodes++;
  return calloc(count, bytes);
}

static void free_node(void *node) {
  run.nodes--;
  free(node);
}

const struct ta_node_source system_source = {allocate_node, free_node};

static bool is_in_depot(const void *address) {
  return base != 0 && (uintptr_t)address - base < depot_bytes;
}

static bool is_in_window(const void *address, size_t bytes) {
  const uintptr_t offset = (uintptr_t)address - base;
  return offset / arena_bytes < SYSTEM_WINDOWS && offset % arena_bytes + bytes <= WINDOW_BYTES;
}

/* It is PIECES_WORDS or more outside the window of pieces.h. */
static size_t offset_among_pieces(const void *address) {
  return ((uintptr_t)address - (uintptr_t)pieces_window()) / sizeof(ta_word);
}

size_t system_word_number(const ta_word *address) {
  if (offset_among_pieces(address) < PIECES_WORDS)
    return SYSTEM_WORDS - PIECES_WORDS + offset_among_pieces(address);
  if (!is_in_window(address, sizeof *address))
    model_fail("the system never granted %p", (const void *)address);
  const uintptr_t offset = (uintptr_t)address - base;
  return (offset / arena_bytes * WINDOW_BYTES + offset % arena_bytes) / sizeof *address;
}

const ta_word *system_slab(size_t number) {
  return (const ta_word *)(base + number / SYSTEM_WINDOW_SLABS * arena_bytes +
                           number % SYSTEM_WINDOW_SLABS * TA_SLAB_BYTES);
}

bool system_is_mapped(size_t slab_number) {
  return run.is_mapped[slab_number];
}

/* Fails unless all of the range `was_mapped`. */
static void set_mapped(const ta_word *start, size_t bytes, bool was_mapped, bool is_mapped) {
  for (size_t words = 0; words < bytes / sizeof *start; words += TA_SLAB_WORDS) {
    bool *const state = &run.is_mapped[system_word_number(start + words) / TA_SLAB_WORDS];
    if (*state != was_mapped)
      model_fail("the slab at %p is %s", (const void *)(start + words),
                 was_mapped ? "not mapped" : "mapped already");
    *state = is_mapped;
  }
}

void *__wrap_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset) {
  const bool asks_for_headroom = address == NULL && bytes == TA_HEADROOM_BYTES;
  if ((asks_for_headroom || is_in_depot(address)) && !grant(SYSTEM_MAPPING))
    return MAP_FAILED;
  run.headrooms += asks_for_headroom;
  if (!is_in_depot(address))
    return __real_mmap(address, bytes, protection, flags, file, offset);
  if (!is_in_window(address, bytes)) {
    run.refusals++;
    errno = ENOMEM;
    return MAP_FAILED;
  }
  set_mapped(address, bytes, false, true);
  ASAN_UNPOISON_MEMORY_REGION(address, bytes);
  return address;
}

int __wrap_munmap(void *address, size_t bytes) {
  run.headrooms -= !is_in_depot(address) && bytes == TA_HEADROOM_BYTES;
  if (!is_in_depot(address))
    return __real_munmap(address, bytes);
  set_mapped(address, bytes, true, false);
  ASAN_POISON_MEMORY_REGION(address, bytes);
  return 0;
}

int __wrap_madvise(void *address, size_t bytes, int advice) {
  if (offset_among_pieces(address) < PIECES_WORDS)
    pieces_check_purge(address, bytes, model.dead);
  if (!is_in_depot(address))
    return __real_madvise(address, bytes, advice);
  set_mapped(address, bytes, true, true);
  if (advice != MADV_DONTNEED)
    return 0;
  return grant(SYSTEM_ADVICE) ? __real_madvise(address, bytes, advice) : -1;
}

void system_set_residency(uint8_t answers) {
  run.residency = answers;
}

int __wrap_mincore(void *address, size_t bytes, unsigned char *states) {
  /* A probe for room looks up to two pages past a guest. */
  if (offset_among_pieces(address) >= PIECES_WORDS + 2 * TA_SLAB_WORDS)
    model_fail("the %zu bytes at %p are near no guest, but were asked about", bytes, address);
  *states = run.residency & 1U;
  run.residency = (uint8_t)(run.residency >> 1 | *states << 7);
  return 0;
}

void system_raise_peak(size_t bytes) {
  run.peak_bytes += bytes;
  run.seconds++;
}

int __wrap_getrusage(int who, struct rusage *usage) {
  (void)who;
  *usage = (struct rusage){.ru_maxrss = (long)(run.peak_bytes / 1024)};
  return 0;
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *now) {
  (void)clock;
  *now = (struct timespec){.tv_sec = run.seconds};
  return 0;
}
