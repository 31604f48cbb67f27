#include "timer/mallocs.h"

#include "timer/clock.h"
#include "timer/imports.h"
#include "timer/recorder.h"
#include "timer/sites.h"
#include "timer/system.h"

#include <errno.h>
#include <stdlib.h>

/* The mean distance between samples. It doubles as they add up, so that a short run has enough and
 * a long one is cheap. It also keeps up with what is held, so that the table never fills. */
enum { FIRST_GAP_BYTES = 1 << 15, DOUBLINGS = 7, SAMPLES_PER_DOUBLING = 24, MOST_HELD_GAPS = 512 };

enum { SLOT_BITS = 12, SLOTS = 1 << SLOT_BITS };

/* The sampled blocks that have not been freed. An address has only one slot, so that `free` needs
 * one comparison. */
static void *addresses[SLOTS];
static struct sample {
  struct ta_holder *holder; /* NULL if the record had no room */
  uint64_t bytes;           /* that it stands for */
  uint64_t generation;
} samples[SLOTS];

static uint64_t taken_slots, points, generation;

TA_PER_THREAD int64_t countdown_bytes;
TA_PER_THREAD uint64_t gap_bytes; /* 0 until this thread's first call */

static void redirect(void);

static size_t slot_of(const void *address) {
  return (uint32_t)((uintptr_t)address * 0x9e3779b1U) >> (32 - SLOT_BITS);
}

static void count_down(void) {
  gap_bytes = (uint64_t)FIRST_GAP_BYTES << ta_least(points / SAMPLES_PER_DOUBLING, DOUBLINGS);
  ta_raise_to(&gap_bytes, ta_record->outside.held_bytes / MOST_HELD_GAPS);
  countdown_bytes = (int64_t)(1 + ta_random_below(2 * gap_bytes));
}

/* A block that holds n sampling points stands for n gaps, and one that is sure to hold a point
 * stands for its own size. A thread's first call has met no point. */
static uint64_t weigh(size_t bytes) {
  if (gap_bytes == 0) {
    count_down();
    countdown_bytes -= (int64_t)bytes;
  }
  if (bytes >= 2 * gap_bytes)
    return bytes;
  uint64_t weight_bytes = 0;
  for (; countdown_bytes <= 0; weight_bytes += gap_bytes)
    countdown_bytes += (int64_t)(1 + ta_random_below(2 * gap_bytes));
  return weight_bytes;
}

/* Finds or makes the entry for this call. A new one takes over the entry that has held least, of
 * those that hold nothing now; NULL if there is none. */
static struct ta_holder *holder_for(const struct ta_caller *caller, uintptr_t from) {
  struct ta_holder *spare = NULL;
  for (struct ta_holder *each = ta_record->holders; each < ta_record->holders + TA_HOLDERS;
       each++) {
    if (each->c_site.pc == from && ta_site_is(&each->site, caller))
      return each;
    if (each->holding.held_bytes == 0 &&
        (spare == NULL || each->holding.taken_bytes < spare->holding.taken_bytes))
      spare = each;
  }
  if (spare != NULL) {
    *spare = (struct ta_holder){.c_site = {.pc = from, .code_file = TA_CODE_FILES}};
    ta_site_locate(&spare->c_site);
    ta_site_set(&spare->site, caller);
  }
  return spare;
}

static void hold(struct ta_malloc_sums *holding, uint64_t bytes, uint64_t at) {
  const uint64_t held_bytes = __atomic_add_fetch(&holding->held_bytes, bytes, __ATOMIC_RELAXED);
  holding->taken_bytes += bytes;
  if (held_bytes <= holding->peak_bytes)
    return;
  holding->peak_bytes = held_bytes;
  holding->peak_at = at;
  holding->rises++;
}

/* It takes no lock, since the runtime may free a block while this thread holds the record's. */
__attribute__((noinline)) static void release(size_t slot) {
  const struct sample sample = samples[slot];
  __atomic_store_n(&addresses[slot], NULL, __ATOMIC_RELEASE);
  ta_add_to(&taken_slots, (uint64_t)-1);
  if (sample.generation != generation)
    return;
  ta_add_to(&ta_record->outside.held_bytes, -sample.bytes);
  if (sample.holder != NULL)
    ta_add_to(&sample.holder->holding.held_bytes, -sample.bytes);
}

static void record(void *block, size_t bytes, uint64_t weight_bytes, uintptr_t from) {
  const struct ta_caller caller = ta_caller_of_malloc(from, bytes);
  const bool is_silent = caller.pc != 0 && ta_malloc_has_silent_owner();
  const uint64_t at = ta_clock_ns(CLOCK_MONOTONIC);
  const size_t slot = slot_of(block);
  if (!ta_recorder_try_lock()) /* the program may hold any lock while it calls malloc */
    return;
  ta_recorder_wake();
  if (addresses[slot] == block) /* it was freed by a call that we do not see */
    release(slot);
  if (__atomic_load_n(&addresses[slot], __ATOMIC_ACQUIRE) == NULL) {
    /* A sample whose slot is taken is lost, so the others stand for that much more. */
    weight_bytes += weight_bytes / (SLOTS - ta_least(taken_slots, SLOTS / 2)) * taken_slots;
    struct ta_holder *const holder = holder_for(&caller, from);
    samples[slot] = (struct sample){holder, weight_bytes, generation};
    addresses[slot] = block;
    ta_add_to(&taken_slots, 1);
    hold(&ta_record->outside, weight_bytes, at);
    if (holder != NULL) {
      hold(&holder->holding, weight_bytes, at);
      holder->site.samples++;
      holder->silent_samples += is_silent;
    }
  }
  ta_recorder_unlock();
}

/* Call when a request has used up the countdown. Returns `block`. */
__attribute__((noinline)) static void *sampled(void *block, size_t bytes, const void *from) {
  const int saved_errno = errno;
  const uint64_t weight_bytes = block == NULL ? 0 : weigh(bytes);
  if (weight_bytes != 0 && !ta_recorder_is_locked()) {
    ta_add_to(&points, 1);
    redirect(); /* the program may have loaded a library */
    if (!ta_malloc_is_for_heap((uintptr_t)from, bytes))
      record(block, bytes, weight_bytes, (uintptr_t)from);
  }
  count_down();
  errno = saved_errno;
  return block;
}

static bool is_due(size_t bytes) {
  countdown_bytes = (int64_t)((uint64_t)countdown_bytes - bytes);
  return __builtin_expect(countdown_bytes < 0, 0);
}

__attribute__((noinline)) static void *malloc_as_sample(size_t bytes, const void *from) {
  return sampled(malloc(bytes), bytes, from);
}

static void *on_malloc(size_t bytes) {
  return is_due(bytes) ? malloc_as_sample(bytes, __builtin_return_address(0)) : malloc(bytes);
}

static void *on_calloc(size_t count, size_t bytes) {
  return is_due(count * bytes)
             ? sampled(calloc(count, bytes), count * bytes, __builtin_return_address(0))
             : calloc(count, bytes);
}

static void *on_aligned_alloc(size_t alignment, size_t bytes) {
  return is_due(bytes)
             ? sampled(aligned_alloc(alignment, bytes), bytes, __builtin_return_address(0))
             : aligned_alloc(alignment, bytes);
}

static int on_posix_memalign(void **block, size_t alignment, size_t bytes) {
  const int error = posix_memalign(block, alignment, bytes);
  if (is_due(bytes))
    sampled(error == 0 ? *block : NULL, bytes, __builtin_return_address(0));
  return error;
}

__attribute__((noinline)) static void free_as_sample(void *block) {
  if (block != NULL)
    release(slot_of(block));
  free(block);
}

static void on_free(void *block) {
  if (__builtin_expect(addresses[slot_of(block)] == block, 0))
    free_as_sample(block);
  else
    free(block);
}

/* The old block is let go first, since another thread may get its address at once. */
static void *on_realloc(void *block, size_t bytes) {
  if (block != NULL && addresses[slot_of(block)] == block)
    release(slot_of(block));
  return is_due(bytes) ? sampled(realloc(block, bytes), bytes, __builtin_return_address(0))
                       : realloc(block, bytes);
}

static void redirect(void) {
  const struct ta_import imports[] = {
      {"malloc", (uintptr_t)malloc, (uintptr_t)on_malloc},
      {"calloc", (uintptr_t)calloc, (uintptr_t)on_calloc},
      {"realloc", (uintptr_t)realloc, (uintptr_t)on_realloc},
      {"aligned_alloc", (uintptr_t)aligned_alloc, (uintptr_t)on_aligned_alloc},
      {"posix_memalign", (uintptr_t)posix_memalign, (uintptr_t)on_posix_memalign},
      {"free", (uintptr_t)free, (uintptr_t)on_free}};
  ta_imports_redirect(imports, sizeof imports / sizeof *imports);
}

void ta_mallocs_start(void) {
  redirect();
}

void ta_mallocs_notice_libraries(void) {
  enum { LONGEST_PERIOD = 64 };
  TA_PER_THREAD uint64_t calls;
  if (++calls % LONGEST_PERIOD != 0 && __builtin_popcountll(calls) != 1)
    return;
  const int saved_errno = errno;
  redirect();
  errno = saved_errno;
}

/* A sample opens the child's record. One that only calls exec must leave none, so the first comes
 * as late as any. */
void ta_mallocs_forget(void) {
  generation++;
  gap_bytes = (uint64_t)FIRST_GAP_BYTES << DOUBLINGS;
  countdown_bytes = (int64_t)gap_bytes;
}
