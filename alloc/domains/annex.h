/* The annex: the blocks of one heap that have their memory from malloc, and not from slabs.
 * placement.h says which blocks those are, and why.
 *
 * Each is a *guest*, with two words of ours before its header. A sweep takes guests from one list
 * to another, or frees them. It goes in the stock heap's order, since that decides when malloc
 * gives memory back.
 *
 * One thread at a time uses an annex. No function here changes errno.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_ANNEX_H
#define TREEALLOC_ALLOC_DOMAINS_ANNEX_H

#include "alloc/bounds.h"
#include "alloc/domains/depot.h"
#include "alloc/domains/sweeper.h"
#include "alloc/domains/vacancy.h"

/* malloc, free and ta_malloc_trim, or stand-ins for them. Any thread may call these. */
struct ta_guest_source {
  void *(*allocate)(size_t bytes);
  void (*deallocate)(void *memory);
  void (*trim)(void);
};

struct ta_guest {
  struct ta_guest *next;
  size_t words;
  ta_word block[]; /* from its header on */
};

/* What becomes of a dead guest's memory. */
enum ta_fate {
  TA_FREE,
  TA_PURGE_AND_FREE, /* no guest will follow, so malloc must not keep it resident */
  TA_SPARE_OR_FREE,  /* in a run of guests of one size, it waits for the next as a *spare* */
};

enum ta_guest_list { TA_UNSWEPT, TA_SWEPT, TA_GUEST_LISTS };

struct ta_annex {
  struct ta_guest *guests[TA_GUEST_LISTS];
  size_t words, blocks;  /* in those lists */
  size_t reported_slabs; /* the annex's part of the depot's `annexed_slabs` */
  struct ta_vacancy vacancy;
  bool is_trim_due;
  size_t room_guests; /* that took the room of dead ones, ever */
  size_t cold_probes; /* the latest probes in a row that found no memory there */
  /* For placement.h: a record whose memory malloc may not have, from before such probes or from a
   * domain that has ended. A trim forgets it. */
  size_t former_slabs;

  struct ta_guest *spares; /* they last until the cycle ends, at most */
  size_t latest_words;     /* of the last guest, and so of every spare */
  size_t repeats;          /* guests in this cycle that had the size of the one before */
  size_t spare_quota;      /* the same for the last cycle, less the spares made in this one */

  const struct ta_guest_source *source;
  struct ta_depot *depot;
};

/* Returns the place for the header of a new block, or NULL if there is no memory for both it and
 * the reserve (reserve.h). */
ta_word *ta_annex_allocate(struct ta_annex *annex, size_t words);

/* The annex's record, or the former one if that is larger. */
static inline size_t ta_annex_known_record_slabs(const struct ta_annex *annex) {
  return ta_larger(annex->vacancy.record_slabs, annex->former_slabs);
}

/* Whether one more guest of `words` would probably need new memory. */
static inline bool ta_annex_would_grow(const struct ta_annex *annex, size_t words) {
  return ta_slabs_for(annex->words + words) > annex->vacancy.record_slabs;
}

/* The same as ta_annex_allocate, if dead guests have left malloc much idle memory, and enough for
 * a block of `words`. Otherwise it returns NULL. */
ta_word *ta_annex_allocate_in_room(struct ta_annex *annex, size_t words);

/* Makes every guest unswept, and frees the spares. The last sweep has ended. */
void ta_annex_begin_sweep(struct ta_annex *annex);

/* Sweeps one guest of an annex that has an unswept one. A dead one's finaliser runs. */
struct ta_swept ta_annex_sweep_step(struct ta_annex *annex, enum ta_colour dead, enum ta_fate fate);

void ta_annex_free_spares(struct ta_annex *annex);

/* Has malloc give its free pages to the system. */
void ta_annex_trim(struct ta_annex *annex);

/* Does that if vacancy.h has called for it. It can take long, so the start of a cycle does not. */
void ta_annex_trim_if_due(struct ta_annex *annex);

/* For Gc.compact, once the annex has been swept. */
void ta_annex_compact(struct ta_annex *annex);

/* Moves all of `other`, which has been swept, into `annex`. It visits each guest of `other`. */
void ta_annex_absorb(struct ta_annex *annex, struct ta_annex *other);

/* Runs the finaliser of every guest, live or dead. */
void ta_annex_finalise_all(const struct ta_annex *annex);

/* Frees every guest, and runs no finaliser. */
void ta_annex_empty(struct ta_annex *annex);

#endif
