#include "checker/schedule.h"

#include "checker/memory.h"

uint64_t ta_schedule_visit(struct ta_schedule *schedule, ta_stack place) {
  _Atomic uint64_t *visits = ta_pages_once(&schedule->visits, sizeof *visits << TA_STACK_BITS);
  return ++visits[place];
}

bool ta_schedule_due(uint64_t seed, ta_stack place, uint64_t visit, double first) {
  const uint64_t hash = ta_hash_step(ta_hash_step(ta_hash_step(1, seed), place), visit);
  const double uniform = (double)(ta_hash_step(hash, 0) >> 11) * 0x1p-53;
  return uniform * (double)visit < first;
}
