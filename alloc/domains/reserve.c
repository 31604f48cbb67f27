#include "alloc/domains/reserve.h"

/* Frees what the reserve held before, which another thread may just have put there. */
static void replace(struct ta_reserve *reserve, void *start) {
  ta_arena_unmap_outside(__atomic_exchange_n(&reserve->start, start, __ATOMIC_ACQ_REL),
                         TA_HEADROOM_BYTES);
}

bool ta_reserve_hold(struct ta_reserve *reserve) {
  if (__atomic_load_n(&reserve->start, __ATOMIC_RELAXED) != NULL)
    return true;
  void *const start = ta_arena_map_outside(TA_HEADROOM_BYTES);
  replace(reserve, start);
  return start != NULL;
}

void ta_reserve_free(struct ta_reserve *reserve) {
  replace(reserve, NULL);
}
