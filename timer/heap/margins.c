#include "timer/heap/margins.h"

#include <sys/resource.h>

enum { MIB = 1 << 20 };

/* The margins, in percent, by which each figure must pass its record. */
enum {
  TRACKED_MARGIN = 30,
  NARROW_MARGIN = 10, /* of tracked bytes, while the allowance lasts */
  LIVE_MARGIN = 3,    /* the same, or once growth has paused */
  RESIDENT_MARGIN = 50,
  LEISURE_MARGIN = 3,   /* of tracked bytes, when the listener finds that there is time */
  STEP_BYTES = 2 * MIB, /* the least margin */
  FIRST_RESIDENT_BYTES = 16 * MIB,
};

/* A snapshot costs the program about a nanosecond for each resident byte, in page faults. The
 * allowance for that is a first sum, and one part in this many of the time since. At leisure the
 * listener leaves LEISURE_NS_PER_BYTE for each byte since the last snapshot. */
enum { FIRST_ALLOWANCE_NS = 50000000, ALLOWANCE_PART = 25, LEISURE_NS_PER_BYTE = 50 };

enum { MOST_LEISURE_FAILURES = 8 };

static _Atomic uint64_t tracked, added, tracked_record, live_record, resident_record;
static _Atomic uint64_t spent_ns, last_cost_ns, last_ns, last_added;
static uint64_t tracked_at_fork,
    resident_at_fork; /* the second is 0 unless this is a forked child */

static uint64_t plus_percent(uint64_t bytes, uint64_t percent) {
  return bytes + bytes / 100 * percent;
}

static uint64_t larger(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}

static bool passes(uint64_t bytes, uint64_t record, uint64_t margin) {
  return bytes > larger(plus_percent(record, margin), record + STEP_BYTES);
}

static bool is_within_allowance(uint64_t age_ns) {
  return spent_ns + last_cost_ns < FIRST_ALLOWANCE_NS + age_ns / ALLOWANCE_PART;
}

bool ta_margins_grown(uint64_t tracked_bytes, uint64_t added_bytes, uint64_t age_ns) {
  tracked = tracked_bytes;
  added += added_bytes;
  return passes(tracked_bytes, tracked_record,
                is_within_allowance(age_ns) ? NARROW_MARGIN : TRACKED_MARGIN);
}

/* This reading of the RSS needs no descriptor, so the program's own threads may take it. */
static uint64_t peak_resident_bytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return (uint64_t)usage.ru_maxrss * 1024;
}

/* No sample sees what fibers and C code take. */
bool ta_margins_pass_resident(uint64_t resident_bytes) {
  if (resident_bytes <=
      larger(plus_percent(resident_record, RESIDENT_MARGIN), FIRST_RESIDENT_BYTES))
    return false;
  resident_record = resident_bytes;
  return true;
}

/* Growth has paused if this cycle has found no more than the last, or little is new since then. */
bool ta_margins_marked(uint64_t tracked_bytes, uint64_t live_bytes, uint64_t most_bytes,
                       uint64_t age_ns) {
  static uint64_t previous_bytes;
  const bool has_paused = live_bytes <= plus_percent(previous_bytes, LIVE_MARGIN) ||
                          tracked_bytes <= plus_percent(live_bytes, LIVE_MARGIN);
  tracked = tracked_bytes;
  previous_bytes = live_bytes;
  if (live_bytes <=
          larger(plus_percent(larger(live_record, most_bytes), LIVE_MARGIN), STEP_BYTES) ||
      !(has_paused || is_within_allowance(age_ns)))
    return ta_margins_pass_resident(peak_resident_bytes());
  live_record = live_bytes;
  return true;
}

/* A program that is idle pays nothing for a snapshot. Each that sets no record doubles the next
 * wait.
 */
bool ta_margins_at_leisure(uint64_t resident_bytes, uint64_t most_bytes, uint64_t age_ns) {
  static uint64_t added_before, most_before, failures;
  const bool is_idle = added == added_before;
  added_before = added;
  if (tracked <= plus_percent(most_bytes, LEISURE_MARGIN) ||
      added - last_added <= most_bytes / 100 * LEISURE_MARGIN)
    return false;
  if (most_bytes > plus_percent(most_before, LEISURE_MARGIN))
    failures = 0;
  const uint64_t wait_ns = (resident_bytes * LEISURE_NS_PER_BYTE) << failures;
  if (!(is_idle && failures == 0) && age_ns - last_ns < wait_ns)
    return false;
  most_before = most_bytes;
  failures += failures < MOST_LEISURE_FAILURES;
  return true;
}

void ta_margins_taken(uint64_t resident_bytes, uint64_t age_ns) {
  tracked_record = larger(tracked_record, tracked);
  resident_record = larger(resident_record, resident_bytes);
  last_ns = age_ns;
  last_added = added;
  last_cost_ns = resident_bytes;
  spent_ns += resident_bytes;
}

void ta_margins_after_fork(void) {
  tracked_at_fork = tracked;
  tracked_record = tracked_at_fork;
  live_record = tracked_at_fork;
  resident_at_fork = peak_resident_bytes() + 1;
  resident_record = resident_at_fork;
}

bool ta_margins_is_like_parent(void) {
  return resident_at_fork != 0 && tracked <= tracked_at_fork + STEP_BYTES &&
         peak_resident_bytes() <=
             plus_percent(resident_at_fork, RESIDENT_MARGIN) + FIRST_RESIDENT_BYTES;
}
