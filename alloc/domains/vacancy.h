/* Vacancy: how much idle memory dead guests have probably left in malloc. This only counts.
 *
 * malloc gives memory back only from the top of its heap, and does not say what it keeps. So the
 * annex goes by its own record size. Once it has fallen to half of that, it *has room*, which other
 * large blocks may use before the heap grows. If it stays so low for some cycles, malloc is asked
 * to *trim*: to give back all its free pages. Each time that the annex soon needs the memory again,
 * the next wait is sixteen times as long.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_VACANCY_H
#define TREEALLOC_ALLOC_DOMAINS_VACANCY_H

#include "alloc/domains/retention.h"

/* Starts all zero. */
struct ta_vacancy {
  size_t record_slabs; /* since the last trim */
  bool has_room;       /* until the annex is back at its record */

  size_t needed_slabs;  /* the most during this wait */
  uint32_t cycles;      /* of this wait */
  uint32_t regrets;     /* how often the wait has been lengthened */
  size_t trimmed_slabs; /* the record before the last trim, as long as that trim is recent */
  size_t quiet_cycles;  /* since that trim */
};

/* The annex has a new size. Returns by how much that exceeds the record. */
size_t ta_vacancy_note(struct ta_vacancy *vacancy, size_t slabs);

/* malloc holds no more than the annex's present size. */
void ta_vacancy_clear(struct ta_vacancy *vacancy, size_t slabs);

/* Counts a major cycle, or a Gc.compact. If the result is true, the caller has malloc trim. A
 * compaction does not wait, unless trimming has been regretted. */
bool ta_vacancy_end_cycle(struct ta_vacancy *vacancy, size_t slabs);
bool ta_vacancy_compact(struct ta_vacancy *vacancy, size_t slabs);

#endif
