#include "alloc/domains/depot.h"

#include "alloc/bounds.h"
#include "alloc/domains/bits.h"

enum { ARENA_SLABS = TA_DEPOT_SLABS / TA_DEPOT_ARENAS };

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

/* ta_depot_give_back reads the field without the lock. */
static void set_due(struct ta_depot *depot, size_t slabs) {
  __atomic_store_n(&depot->due_slabs, slabs, __ATOMIC_RELAXED);
}

static size_t surplus_slabs(const struct ta_depot *depot) {
  const size_t warm_slabs = depot->figures.warm_slabs;
  return warm_slabs - ta_smaller(warm_slabs, ta_retention_slack(depot->figures.lent_slabs));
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
  ta_retention_note_warm(&depot->retention, depot->figures.warm_slabs);
  set_due(depot, ta_smaller(depot->due_slabs, depot->figures.warm_slabs));
  note_surplus(depot);
  return were_warm;
}

void ta_depot_init(struct ta_depot *depot, uintptr_t base, bool huge_pages, bool gives_back) {
  pthread_mutex_init(&depot->lock, NULL);
  depot->base = base;
  depot->gives_back = gives_back;
  depot->retention.patience = TA_LEAST_PATIENCE;
  for (size_t i = 0; i < TA_DEPOT_ARENAS; i++)
    ta_arena_init(&depot->arenas[i], base + (i << TA_ARENA_LOG), huge_pages);
}

/* ---- To the system ---- */

/* For the huge page that holds `slab`. There can be none unless all of it is mapped. */
static void forbid_huge_page(struct ta_depot *depot, size_t slab) {
  const struct ta_arena *const arena = arena_of(depot, slab);
  const size_t first = slab - slab % TA_HUGE_PAGE_SLABS;
  for (size_t unit = first; unit < first + TA_HUGE_PAGE_SLABS; unit += TA_UNIT_SLABS)
    if (!ta_arena_owns(arena, mapping_of(depot, (struct range){unit, unit}).start))
      return;
  if (arena->huge_pages)
    ta_arena_use_small_pages(mapping_of(depot, (struct range){first, first + TA_HUGE_PAGE_SLABS}));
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
  const size_t first = slab - slab % TA_UNIT_SLABS;
  return ta_bits_find(depot->free, first, first + TA_UNIT_SLABS, false) == first + TA_UNIT_SLABS;
}

/* Unmaps each wholly free unit that the free `range` touches, and purges the rest of the range. */
static void give_back_range(struct ta_depot *depot, struct range range) {
  for (size_t slab = range.first; slab < range.end;) {
    const size_t unit = slab - slab % TA_UNIT_SLABS;
    size_t end = unit + TA_UNIT_SLABS;
    if (is_free_unit(depot, unit)) {
      while (end < range.end && end % ARENA_SLABS != 0 && is_free_unit(depot, end))
        end += TA_UNIT_SLABS;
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

void ta_depot_give_back(struct ta_depot *depot, size_t slabs) {
  if (__atomic_load_n(&depot->due_slabs, __ATOMIC_RELAXED) == 0)
    return;
  pthread_mutex_lock(&depot->lock);
  const size_t due_slabs = depot->due_slabs;
  const size_t gone = give_back_highest(depot, depot->warm, ta_smaller(slabs, due_slabs));
  set_due(depot, due_slabs - ta_smaller(due_slabs, gone));
  ta_retention_note_given_back(&depot->retention, gone);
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

void ta_depot_make_way(struct ta_depot *depot, size_t slabs) {
  pthread_mutex_lock(&depot->lock);
  const size_t warm_slabs = depot->figures.warm_slabs;
  const size_t idle_slabs = warm_slabs - ta_smaller(warm_slabs, depot->figures.lent_slabs / 8);
  give_back_highest(depot, depot->warm, ta_smaller(slabs, idle_slabs));
  pthread_mutex_unlock(&depot->lock);
}

void ta_depot_give_back_all(struct ta_depot *depot) {
  ta_reserve_free(&depot->reserve);
  pthread_mutex_lock(&depot->lock);
  give_back_highest(depot, depot->free, SIZE_MAX);
  pthread_mutex_unlock(&depot->lock);
}

void ta_depot_compact(struct ta_depot *depot) {
  pthread_mutex_lock(&depot->lock);
  const size_t warm_slabs = depot->figures.warm_slabs;
  const size_t spared_slabs = ta_retention_compact(&depot->retention, warm_slabs);
  if (spared_slabs == 0)
    give_back_highest(depot, depot->free, SIZE_MAX);
  else if (warm_slabs > spared_slabs)
    give_back_highest(depot, depot->warm, warm_slabs - spared_slabs);
  pthread_mutex_unlock(&depot->lock);
}

void ta_depot_end_cycle(struct ta_depot *depot) {
  pthread_mutex_lock(&depot->lock);
  if (depot->gives_back)
    set_due(depot, ta_retention_end_cycle(&depot->retention, &depot->figures, depot->due_slabs));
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
    const size_t bytes = (request.least_slabs + TA_UNIT_SLABS - 1) / TA_UNIT_SLABS * TA_UNIT_BYTES;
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
    /* Near the end of memory, the reserve and free runs that are too short have to make room. */
    ta_reserve_free(&depot->reserve);
    give_back_highest(depot, depot->free, SIZE_MAX);
    map(depot, request.least_slabs, request);
  }
  return find(depot, depot->free, request);
}

/* An array that doubles as it grows is a few words longer than some huge pages. Those words must
 * not make one more resident. */
static void spare_last_huge_page(struct ta_depot *depot, struct range range) {
  const size_t last = range.end - 1;
  if (range.end - range.first > TA_HUGE_PAGE_SLABS &&
      last % TA_HUGE_PAGE_SLABS < TA_HUGE_PAGE_SLABS / 2)
    forbid_huge_page(depot, last);
}

/* `slabs` of a range that has just been lent are not resident. */
static void note_cold(struct ta_depot *depot, struct range range, size_t slabs, enum ta_use use) {
  struct ta_retention *const retention = &depot->retention;
  ta_retention_note_cold(retention, slabs);
  ta_peak_forget(&depot->peak);
  if (depot->gives_back)
    retention->limited_slabs +=
        give_back_highest(depot, depot->warm, ta_retention_excess(retention, &depot->figures));
  if (use == TA_DENSE)
    spare_last_huge_page(depot, range);
}

/* ta_depot_peak_slabs reads the field without the lock. */
static void note_peak(struct ta_depot_figures *figures) {
  const size_t slabs = figures->lent_slabs + figures->annexed_slabs;
  if (slabs > figures->peak_slabs)
    __atomic_store_n(&figures->peak_slabs, slabs, __ATOMIC_RELAXED);
}

struct ta_slabs ta_depot_take(struct ta_depot *depot, struct ta_request request) {
  if (request.wanted_slabs > ARENA_SLABS)
    return (struct ta_slabs){0};
  pthread_mutex_lock(&depot->lock);
  const struct range range = find_or_map(depot, request);
  const size_t count = ta_bits_fill(depot->free, range.first, range.end, false);
  const size_t cold_slabs = count - cool(depot, range);
  depot->figures.lent_slabs += count;
  depot->retention.large_slabs += request.is_for_large ? count : 0;
  note_peak(&depot->figures);
  if (cold_slabs > 0)
    note_cold(depot, range, cold_slabs, request.use);
  pthread_mutex_unlock(&depot->lock);
  return (struct ta_slabs){count == 0 ? NULL : mapping_of(depot, range).start, count};
}

void ta_depot_bring_back(struct ta_depot *depot, struct ta_slabs slabs) {
  const size_t first = ta_depot_slab_of(depot, (uintptr_t)slabs.start);
  const struct range range = {first, first + slabs.count};
  pthread_mutex_lock(&depot->lock);
  ta_bits_fill(depot->free, range.first, range.end, true);
  depot->figures.warm_slabs += ta_bits_fill(depot->warm, range.first, range.end, true);
  depot->figures.lent_slabs -= slabs.count;
  note_surplus(depot);
  if (depot->gives_back && slabs.count * TA_SLAB_WORDS >= TA_HUGE_BLOCK_WORDS &&
      !ta_retention_is_patient(&depot->retention)) {
    give_back_range(depot, range);
    ta_retention_note_given_back(&depot->retention, slabs.count);
  }
  pthread_mutex_unlock(&depot->lock);
}

void ta_depot_resize_annex(struct ta_depot *depot, size_t old_slabs, size_t new_slabs) {
  pthread_mutex_lock(&depot->lock);
  depot->figures.annexed_slabs += new_slabs - old_slabs;
  note_peak(&depot->figures);
  pthread_mutex_unlock(&depot->lock);
}

struct ta_depot_figures ta_depot_figures(struct ta_depot *depot) {
  pthread_mutex_lock(&depot->lock);
  const struct ta_depot_figures figures = depot->figures;
  pthread_mutex_unlock(&depot->lock);
  return figures;
}
