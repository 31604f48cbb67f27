/* Vacancy: how much idle memory dead guests have probably left in malloc. This only counts.
 *
 * malloc gives memory back only from the top of its heap, and does not say what it keeps. So the
 * annex goes by its own record size. Once it has fallen an eighth below that, it *has room*, which
 * other large blocks may use before the heap grows. If it stays so low, malloc is asked to *trim*:
 * to give back all its free pages.
 *
 * A trim waits for several times as long as it would take to fault all of the record in again, so
 * it can never cost much. Cycles would be no measure: among a few large blocks, they take
 * microseconds.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_VACANCY_H
#define TREEALLOC_ALLOC_DOMAINS_VACANCY_H

#include "alloc/domains/slabs.h"

enum {
  TA_LEAST_TRIMMED_SLABS = (16 << 20) / TA_SLAB_BYTES,
  TA_WAIT_NS_PER_SLAB = 200000, /* about 3 ms for each MiB */
};

/* Starts all zero. */
struct ta_vacancy {
  size_t record_slabs; /* since the last trim */
  bool has_room;       /* until the annex is back at its record */

  bool is_waiting;
  size_t needed_slabs; /* the most during the wait, or else during this cycle */
  uint64_t waiting_since_ns;
  uint64_t no_hurry_ns; /* until then, no trim skips the wait */
};

/* The annex has a new size. Returns by how much that exceeds the record. */
size_t ta_vacancy_note(struct ta_vacancy *vacancy, size_t slabs);

/* malloc holds no more than the annex's present size. */
void ta_vacancy_clear(struct ta_vacancy *vacancy, size_t slabs);

/* An annex of `other_slabs` has been moved into this one, which now has `joined_slabs`. */
void ta_vacancy_absorb(struct ta_vacancy *vacancy, struct ta_vacancy *other, size_t other_slabs,
                       size_t joined_slabs);

/* Whether a trim may skip the wait. It may not if another has done so less than a wait ago. */
bool ta_vacancy_hurry(struct ta_vacancy *vacancy);

/* These say whether malloc should trim, at the end of a major cycle or of a Gc.compact. A
 * compaction is in a hurry. */
bool ta_vacancy_end_cycle(struct ta_vacancy *vacancy, size_t slabs);
bool ta_vacancy_compact(struct ta_vacancy *vacancy, size_t slabs);

#endif
