/* The depot: the memory that no domain's heap holds, and the way to and from the system.
 *
 * Heaps borrow runs of slabs as they grow, lowest first, and bring back every slab that the sweeper
 * finds empty. So memory that one domain frees serves any other, and blocks of any size.
 *
 *                   take                      bring back
 *     unmapped ---------------> lent to a heap ----------> warm: free, and probably resident
 *        ^  |                     ^       ^                  |  |
 *        |  | the rest of a unit  | take  '------------------'  | give back
 *        |  '-----------------> cold: free, and not resident <--'
 *        '------------------------' when all of a unit of the arena is free
 *
 * retention.h says when warm slabs go back to the system.
 *
 * Any thread may call any function; one mutex guards the whole. None changes errno.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_DEPOT_H
#define TREEALLOC_ALLOC_DOMAINS_DEPOT_H

#include "alloc/domains/reserve.h"
#include "alloc/domains/retention.h"
#include "alloc/peak.h"

#include <pthread.h>

enum {
  TA_DEPOT_ARENAS = 8, /* side by side, for a heap of up to 1 TiB */
  TA_DEPOT_SLABS = TA_DEPOT_ARENAS << (TA_ARENA_LOG - TA_SLAB_LOG),
  /* A dead block of this size goes back at once, as it would from glibc's malloc. */
  TA_HUGE_BLOCK_WORDS = (32 << 20) / sizeof(ta_word),
};

/* How far a request may go. */
enum ta_source {
  TA_FROM_WARM,    /* only memory that costs nothing more */
  TA_FROM_SYSTEM,  /* new memory too, but not the system's last (see ta_arena_has_headroom) */
  TA_FROM_THE_LAST /* for a request whose failure ends the program */
};

struct ta_request {
  size_t least_slabs, wanted_slabs; /* 1 <= least <= wanted */
  enum ta_source source;
  enum ta_use use; /* for new memory */
  bool is_for_large;
};

struct ta_depot {
  pthread_mutex_t lock;
  uintptr_t base;
  size_t end_slab; /* none from here up has ever been mapped */
  bool gives_back; /* false for release=0: then only a compaction does */
  /* If not NULL, this is shown new memory before any of it is lent, with the lock held. */
  void (*on_map)(struct ta_mapping mapping);
  struct ta_depot_figures figures;

  struct ta_retention retention;
  size_t due_slabs; /* idle through a whole wait, and not given back yet */
  bool has_surplus; /* of warm slabs, beyond those that a heap keeps for its ups and downs */
  struct ta_peak peak;
  struct ta_reserve reserve;

  uint64_t free[TA_DEPOT_SLABS / 64]; /* warm or cold */
  uint64_t warm[TA_DEPOT_SLABS / 64];
  struct ta_arena arenas[TA_DEPOT_ARENAS];
};

/* `depot` is all zero. `base` and `huge_pages` are as for ta_arena_init. */
void ta_depot_init(struct ta_depot *depot, uintptr_t base, bool huge_pages, bool gives_back);

/* Lends the lowest run of warm slabs that is long enough, or else the lowest run of free ones, or
 * else new ones. Their contents are undefined. Reads 1 bit for each slab below the run. */
struct ta_slabs ta_depot_take(struct ta_depot *depot, struct ta_request request);

void ta_depot_bring_back(struct ta_depot *depot, struct ta_slabs slabs);

/* An annex that had as much as `old_slabs` from malloc now has `new_slabs`. */
void ta_depot_resize_annex(struct ta_depot *depot, size_t old_slabs, size_t new_slabs);

/* Counts one major cycle, and decides how much is due to go back to the system. */
void ta_depot_end_cycle(struct ta_depot *depot);

/* Gives back at most `slabs` of what is due, highest first. Takes no lock if nothing is due. */
void ta_depot_give_back(struct ta_depot *depot, size_t slabs);

/* Gives back warm slabs if something else is raising the process's peak (see peak.h). Call it now
 * and then. It takes no lock and makes no system call unless there are slabs to spare. */
void ta_depot_yield(struct ta_depot *depot);

/* Gives back up to so many warm slabs, because an annex has passed its record by that much. */
void ta_depot_make_way(struct ta_depot *depot, size_t slabs);

/* For Gc.compact: as ta_depot_give_back_all, but for what ta_retention_compact spares. */
void ta_depot_compact(struct ta_depot *depot);

/* Gives back every free slab, due or not, and the reserve. */
void ta_depot_give_back_all(struct ta_depot *depot);

struct ta_depot_figures ta_depot_figures(struct ta_depot *depot);

/* One of those figures. Takes no lock. */
static inline size_t ta_depot_peak_slabs(const struct ta_depot *depot) {
  return __atomic_load_n(&depot->figures.peak_slabs, __ATOMIC_RELAXED);
}

/* The number of the slab that holds `address`. It is TA_DEPOT_SLABS or more outside the range. */
static inline size_t ta_depot_slab_of(const struct ta_depot *depot, uintptr_t address) {
  return (address - depot->base) >> TA_SLAB_LOG;
}

/* Whether `address` is in a slab that is mapped, lent or not. Takes no lock. */
static inline bool ta_depot_has_mapped(const struct ta_depot *depot, const void *address) {
  const size_t arena = ((uintptr_t)address - depot->base) >> TA_ARENA_LOG;
  return arena < TA_DEPOT_ARENAS && ta_arena_owns(&depot->arenas[arena], address);
}

#endif
