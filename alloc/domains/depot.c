#include "alloc/domains/depot.h"

#include "alloc/bounds.h"
#include "alloc/domains/bits.h"

enum {
  UNIT_SLABS = TA_UNIT_BYTES / TA_SLAB_BYTES,
  HUGE_PAGE_SLABS = TA_HUGE_PAGE_BYTES / TA_SLAB_BYTES,
  ARENA_SLABS = TA_DEPOT_SLABS / TA_DEPOT_ARENAS,
  /* A dead block of 32 MiB goes back at once, as it would from glibc's malloc. */
  HUGE_BLOCK_SLABS = (32 << 20) / TA_SLAB_BYTES,
  MOST_PATIENCE = 64 * TA_LEAST_PATIENCE,
  LIMITED_SHARE = 128, /* see limit_peak */
  REGRET_WAITS = 8,    /* for how many waits what went back counts as recent */
  MOST_VAIN_COMPACTIONS = 3,
  SPARED_BY_COMPACTION_SLABS = (64 << 20) / TA_SLAB_BYTES,
};

struct range {
  size_t first, end;
};

static struct ta_mapping mapping_of(const struct ta_depot *depot, struct range range) {
  return (struct ta_mapping){(void *)(depot->base + range.first * TA_SLAB_BYTES),
                             (range.end - range.first) * TA_SLAB_BYTES};
}

static struct ta_arena *arena_of(struct ta_depot *depot, size_t slab) {
  return &depot->arenas[slab / ARENA_SLABS];
}

/* The warm slabs that a heap of this size keeps for its ups and downs. */
static size_t slack_slabs(size_t heap_slabs) {
  return HUGE_PAGE_SLABS + heap_slabs / 8;
}

/* ta_depot_give_back reads the field without the lock. */
static void set_due(struct ta_depot *depot, size_t slabs) {
  __atomic_store_n(&depot->due_slabs, slabs, __ATOMIC_RELAXED);
}

static size_t surplus_slabs(const struct ta_depot *depot) {
  const size_t warm_slabs = depot->figures.warm_slabs;
  return warm_slabs - ta_smaller(warm_slabs, slack_slabs(depot->figures.lent_slabs));
}

/* ta_depot_yield reads the field without the lock. */
static void note_surplus(struct ta_depot *depot) {
  __atomic_store_n(&depot->has_surplus, surplus_slabs(depot) > 0, __ATOMIC_RELAXED);
  if (!depot->has_surplus)
    ta_peak_forget(&depot->peak);
}

/* Takes a range out of the warm set, and returns how much of it was there. */
static size_t cool(struct ta_depot *depot, struct range range) {
  const size_t were_warm = ta_bits_fill(depot->warm, range.first, range.end, false);
  depot->figures.warm_slabs -= were_warm;
  depot->long_wait.idle_slabs = ta_smaller(depot->long_wait.idle_slabs, depot->figures.warm_slabs);
  depot->short_wait.idle_slabs =
      ta_smaller(depot->short_wait.idle_slabs, depot->figures.warm_slabs);
  set_due(depot, ta_smaller(depot->due_slabs, depot->figures.warm_slabs));
  note_surplus(depot);
  return were_warm;
}

void ta_depot_init(struct ta_depot *depot, uintptr_t base, bool huge_pages, bool gives_back) {
  pthread_mutex_init(&depot->lock, NULL);
  depot->base = base;
  depot->gives_back = gives_back;
  depot->patience = TA_LEAST_PATIENCE;
  for (size_t i = 0; i < TA_DEPOT_ARENAS; i++)
    ta_arena_init(&depot->arenas[i], base + (i << TA_ARENA_LOG), huge_pages);
}

/* ---- To the system ---- */

/* For the huge page that holds `slab`. There can be none unless all of it is mapped. */
static void forbid_huge_page(struct ta_depot *depot, size_t slab) {
  const struct ta_arena *const arena = arena_of(depot, slab);
  const size_t first = slab - slab % HUGE_PAGE_SLABS;
  for (size_t unit = first; unit < first + HUGE_PAGE_SLABS; unit += UNIT_SLABS)
    if (!ta_arena_owns(arena, mapping_of(depot, (struct range){unit, unit}).start))
      return;
  if (arena->huge_pages)
    ta_arena_use_small_pages(mapping_of(depot, (struct range){first, first + HUGE_PAGE_SLABS}));
}

/* For free slabs within one unit, of which other slabs are lent. */
static void purge(struct ta_depot *depot, struct range range) {
  if (range.first >= range.end)
    return;
  /* The kernel would soon make a huge page of what is left around the range, and so undo this. */
  forbid_huge_page(depot, range.first);
  const size_t were_warm = cool(depot, range);
  if (ta_arena_purge(mapping_of(depot, range)))
    depot->figures.given_back_bytes += were_warm * TA_SLAB_BYTES;
}

static void unmap(struct ta_depot *depot, struct range range) {
  ta_bits_fill(depot->free, range.first, range.end, false);
  depot->figures.given_back_bytes += cool(depot, range) * TA_SLAB_BYTES;
  depot->figures.unmappings++;
  ta_arena_unmap(arena_of(depot, range.first), mapping_of(depot, range));
}

static bool is_free_unit(const struct ta_depot *depot, size_t slab) {
  const size_t first = slab - slab % UNIT_SLABS;
  return ta_bits_find(depot->free, first, first + UNIT_SLABS, false) == first + UNIT_SLABS;
}

/* Unmaps each wholly free unit that the free `range` touches, and purges the rest of the range. */
static void give_back_range(struct ta_depot *depot, struct range range) {
  for (size_t slab = range.first; slab < range.end;) {
    const size_t unit = slab - slab % UNIT_SLABS;
    size_t end = unit + UNIT_SLABS;
    if (is_free_unit(depot, unit)) {
      while (end < range.end && end % ARENA_SLABS != 0 && is_free_unit(depot, end))
        end += UNIT_SLABS;
      unmap(depot, (struct range){unit, end});
    } else {
      purge(depot, (struct range){slab, ta_smaller(end, range.end)});
    }
    slab = end;
  }
}

/* Gives back the highest slabs of `set`: `slabs` of them, and the rest of their units if that is
 * free. Returns how many warm slabs went. */
static size_t give_back_highest(struct ta_depot *depot, const uint64_t *set, size_t slabs) {
  const size_t warm_before = depot->figures.warm_slabs;
  size_t end = depot->end_slab;
  while (slabs > 0 && (end = ta_bits_find_last(set, 0, end, true)) > 0) {
    const size_t first = ta_bits_find_last(set, end - ta_smaller(end, slabs), end, false);
    give_back_range(depot, (struct range){first, end});
    slabs -= end - first;
    end = first;
  }
  return warm_before - depot->figures.warm_slabs;
}

static void note_given_back(struct ta_depot *depot, size_t slabs) {
  depot->recent_slabs += slabs;
  depot->recent_cycles = 0;
}

void ta_depot_give_back(struct ta_depot *depot, size_t slabs) {
  if (__atomic_load_n(&depot->due_slabs, __ATOMIC_RELAXED) == 0)
    return;
  pthread_mutex_lock(&depot->lock);
  const size_t due_slabs = depot->due_slabs;
  const size_t gone = give_back_highest(depot, depot->warm, ta_smaller(slabs, due_slabs));
  set_due(depot, due_slabs - ta_smaller(due_slabs, gone));
  note_given_back(depot, gone);
  pthread_mutex_unlock(&depot->lock);
}

void ta_depot_yield(struct ta_depot *depot) {
  if (!depot->gives_back || !__atomic_load_n(&depot->has_surplus, __ATOMIC_RELAXED))
    return;
  pthread_mutex_lock(&depot->lock);
  const size_t wanted_slabs = ta_peak_watch(&depot->peak) / TA_SLAB_BYTES;
  give_back_highest(depot, depot->warm, ta_smaller(wanted_slabs, surplus_slabs(depot)));
  pthread_mutex_unlock(&depot->lock);
}

void ta_depot_give_back_all(struct ta_depot *depot) {
  pthread_mutex_lock(&depot->lock);
  give_back_highest(depot, depot->free, SIZE_MAX);
  pthread_mutex_unlock(&depot->lock);
}

void ta_depot_compact(struct ta_depot *depot) {
  pthread_mutex_lock(&depot->lock);
  const size_t warm_slabs = depot->figures.warm_slabs;
  /* Rounds differ, so a smaller one counts as nearly the last. One with no large block does not. */
  if (depot->large_slabs > 0)
    depot->large_slabs =
        ta_larger(depot->large_slabs, depot->needed_slabs - depot->needed_slabs / 8);
  depot->needed_slabs = ta_smaller(depot->large_slabs, 2 * warm_slabs);
  const bool was_vain =
      depot->compacted_slabs >= UNIT_SLABS && depot->large_slabs > depot->compacted_slabs / 2;
  const size_t spared_slabs = ta_smaller(depot->large_slabs, SPARED_BY_COMPACTION_SLABS);
  depot->vain_compactions = was_vain ? depot->vain_compactions + 1 : 0;
  depot->compacted_slabs = warm_slabs;
  depot->large_slabs = 0;
  if (depot->vain_compactions < MOST_VAIN_COMPACTIONS)
    give_back_highest(depot, depot->free, SIZE_MAX);
  else if (warm_slabs > spared_slabs)
    give_back_highest(depot, depot->warm, warm_slabs - spared_slabs);
  pthread_mutex_unlock(&depot->lock);
}

/* A heap that takes its memory back bit by bit needs a wait that is as long as that took. */
static void adjust_patience(struct ta_depot *depot) {
  depot->missing_cycles += depot->recent_slabs > 0;
  if (depot->regretted_slabs > depot->recent_slabs / 2) {
    const size_t missed_slabs = depot->recent_slabs + depot->recent_slabs / 4; /* bursts vary */
    depot->held_slabs =
        ta_smaller(depot->held_slabs + missed_slabs, depot->figures.most_lent_slabs);
    do
      depot->patience = (uint32_t)ta_smaller(4 * (size_t)depot->patience, MOST_PATIENCE);
    while (depot->patience < ta_smaller(depot->missing_cycles, MOST_PATIENCE));
  } else if (++depot->recent_cycles <= REGRET_WAITS * depot->patience) {
    return;
  } else if (depot->recent_slabs > 0 && depot->patience > TA_LEAST_PATIENCE) {
    depot->patience /= 4; /* what went back was not missed */
  }
  depot->recent_slabs = depot->regretted_slabs = depot->missing_cycles = depot->recent_cycles = 0;
}

/* Counts a cycle. If the wait has then lasted for `cycles`, this starts another, and returns how
 * many slabs beyond the slack were idle throughout. Otherwise it returns 0. */
static size_t go_on_waiting(const struct ta_depot *depot, struct ta_wait *wait, uint32_t cycles) {
  if (++wait->cycles < cycles)
    return 0;
  const size_t idle_slabs = wait->idle_slabs;
  *wait = (struct ta_wait){.idle_slabs = depot->figures.warm_slabs};
  return idle_slabs - ta_smaller(idle_slabs, slack_slabs(depot->figures.lent_slabs));
}

void ta_depot_end_cycle(struct ta_depot *depot) {
  pthread_mutex_lock(&depot->lock);
  adjust_patience(depot);
  if (depot->gives_back) {
    const size_t long_idle_slabs = go_on_waiting(depot, &depot->long_wait, depot->patience);
    const size_t idle_slabs = go_on_waiting(depot, &depot->short_wait, TA_LEAST_PATIENCE);
    if (depot->short_wait.cycles == 0)
      set_due(depot, idle_slabs - ta_smaller(idle_slabs, depot->held_slabs));
    set_due(depot, ta_larger(depot->due_slabs, long_idle_slabs));
    depot->held_slabs -= ta_smaller(depot->held_slabs, long_idle_slabs);
  }
  pthread_mutex_unlock(&depot->lock);
}

/* ---- To and from heaps ---- */

/* The lowest run in `set` that serves the request. It is empty if there is none. */
static struct range find(const struct ta_depot *depot, const uint64_t *set,
                         struct ta_request request) {
  const size_t top = depot->end_slab;
  for (size_t first = 0; (first = ta_bits_find(set, first, top, true)) < top;) {
    const size_t end =
        ta_bits_find(set, first, ta_smaller(top, first + request.wanted_slabs), false);
    if (end - first >= request.least_slabs)
      return (struct range){first, end};
    first = end;
  }
  return (struct range){0};
}

static bool map(struct ta_depot *depot, size_t slabs, struct ta_request request) {
  struct ta_arena *arena = depot->arenas;
  struct ta_mapping mapping = {0};
  while ((mapping = ta_arena_map(arena, slabs * TA_SLAB_BYTES, request.use)).start == NULL)
    if (++arena == depot->arenas + TA_DEPOT_ARENAS)
      return false;
  if (!ta_arena_has_headroom(TA_HEADROOM_BYTES)) {
    if (request.source != TA_FROM_THE_LAST) {
      ta_arena_unmap(arena, mapping);
      return false;
    }
    /* Of the system's last memory, take no more than the request needs. */
    const size_t bytes = (request.least_slabs + UNIT_SLABS - 1) / UNIT_SLABS * TA_UNIT_BYTES;
    if (bytes < mapping.bytes)
      ta_arena_unmap(arena,
                     (struct ta_mapping){(char *)mapping.start + bytes, mapping.bytes - bytes});
    mapping.bytes = bytes;
  }
  if (depot->on_map != NULL)
    depot->on_map(mapping);
  const size_t first = ta_depot_slab_of(depot, (uintptr_t)mapping.start);
  const size_t end = first + mapping.bytes / TA_SLAB_BYTES;
  ta_bits_fill(depot->free, first, end, true);
  depot->end_slab = ta_larger(depot->end_slab, end);
  return true;
}

static struct range find_or_map(struct ta_depot *depot, struct ta_request request) {
  struct range range = {0};
  if (depot->figures.warm_slabs >= request.least_slabs)
    range = find(depot, depot->warm, request);
  if (range.end != 0 || request.source == TA_FROM_WARM)
    return range;
  range = find(depot, depot->free, request);
  if (range.end != 0)
    return range;
  if (!map(depot, request.wanted_slabs, request)) {
    /* Near the end of memory, free runs that are too short have to make room. */
    give_back_highest(depot, depot->free, SIZE_MAX);
    map(depot, request.least_slabs, request);
  }
  return find(depot, depot->free, request);
}

/* A large block may need new memory while shorter runs lie warm. They then go back, so that the
 * resident size stays near the most that heaps ever held. If that keeps happening in a heap that
 * has stopped growing, the same memory is paid for again and again. So a part of all that has gone
 * back in this way may stay the next time, until it no longer happens. */
static void limit_peak(struct ta_depot *depot) {
  const struct ta_depot_figures *const figures = &depot->figures;
  const size_t most_slabs = figures->most_lent_slabs;
  if (most_slabs > depot->settled_slabs + depot->settled_slabs / 8) {
    depot->settled_slabs = most_slabs;
    depot->limited_slabs = 0;
  }
  const size_t resident_slabs = figures->lent_slabs + figures->warm_slabs;
  const size_t allowed_slabs = most_slabs + slack_slabs(most_slabs / 2) +
                               ta_smaller(depot->limited_slabs / LIMITED_SHARE, most_slabs / 2);
  if (depot->gives_back && resident_slabs > allowed_slabs)
    depot->limited_slabs += give_back_highest(depot, depot->warm, resident_slabs - allowed_slabs);
}

/* An array that doubles as it grows is a few words longer than some huge pages. Those words must
 * not make one more resident. */
static void spare_last_huge_page(struct ta_depot *depot, struct range range) {
  const size_t last = range.end - 1;
  if (range.end - range.first > HUGE_PAGE_SLABS && last % HUGE_PAGE_SLABS < HUGE_PAGE_SLABS / 2)
    forbid_huge_page(depot, last);
}

struct ta_slabs ta_depot_take(struct ta_depot *depot, struct ta_request request) {
  if (request.wanted_slabs > ARENA_SLABS)
    return (struct ta_slabs){0};
  pthread_mutex_lock(&depot->lock);
  const struct range range = find_or_map(depot, request);
  const size_t count = ta_bits_fill(depot->free, range.first, range.end, false);
  const size_t cold_slabs = count - cool(depot, range);
  depot->regretted_slabs = ta_smaller(depot->regretted_slabs + cold_slabs, depot->recent_slabs);
  depot->figures.lent_slabs += count;
  depot->large_slabs += request.is_for_large ? count : 0;
  if (depot->figures.most_lent_slabs < depot->figures.lent_slabs)
    depot->figures.most_lent_slabs = depot->figures.lent_slabs;
  if (cold_slabs > 0) {
    depot->recent_cycles = 0;
    ta_peak_forget(&depot->peak);
    limit_peak(depot);
    if (request.use == TA_DENSE)
      spare_last_huge_page(depot, range);
  }
  pthread_mutex_unlock(&depot->lock);
  return (struct ta_slabs){count == 0 ? NULL : mapping_of(depot, range).start, count};
}

/* Even a patient depot keeps no huge block whose end was never written. It saves few faults, and
 * later blocks at other offsets would make all of it resident. */
static bool goes_back_at_once(const struct ta_depot *depot, struct range range) {
  return depot->gives_back && range.end - range.first >= HUGE_BLOCK_SLABS &&
         (depot->patience == TA_LEAST_PATIENCE ||
          !ta_arena_is_resident(
              mapping_of(depot, (struct range){range.end - HUGE_PAGE_SLABS, range.end})));
}

void ta_depot_bring_back(struct ta_depot *depot, struct ta_slabs slabs) {
  const size_t first = ta_depot_slab_of(depot, (uintptr_t)slabs.start);
  const struct range range = {first, first + slabs.count};
  pthread_mutex_lock(&depot->lock);
  ta_bits_fill(depot->free, range.first, range.end, true);
  depot->figures.warm_slabs += ta_bits_fill(depot->warm, range.first, range.end, true);
  depot->figures.lent_slabs -= slabs.count;
  note_surplus(depot);
  if (goes_back_at_once(depot, range)) {
    give_back_range(depot, range);
    note_given_back(depot, slabs.count);
  }
  pthread_mutex_unlock(&depot->lock);
}

struct ta_depot_figures ta_depot_figures(struct ta_depot *depot) {
  pthread_mutex_lock(&depot->lock);
  const struct ta_depot_figures figures = depot->figures;
  pthread_mutex_unlock(&depot->lock);
  return figures;
}
