/* Gc.compact. Every domain runs it at once, just after a cycle has begun: each empties its sparse
 * slabs (alloc/domains/evacuate.h), mends the pointers in its roots and its heap, and sweeps. */
#include "alloc/domains/evacuate.h"
#include "integration/ocaml5/tree/heaps.h"
#include "integration/ocaml5/tree/pointers.h"

_Static_assert(TA_INFIX_TAG == Infix_tag,
               "alloc/domains/evacuate.h knows a pointer into a closure");

static struct ta_evacuation evacuation;

static inline void mend(void *unused, value old, volatile value *place) {
  (void)unused;
  const value present = (value)ta_evacuation_forward(&evacuation, &ta_world, (ta_word)old);
  if (present != old)
    *place = present;
}

void caml_compact_heap(caml_domain_state *domain, int participating_count,
                       caml_domain_state **participants) {
  struct ta_local *const local = ta_local_of(domain->shared_heap);
  const bool is_leader = participants[0] == domain;
  CAML_EV_BEGIN(EV_COMPACT);

  CAML_EV_BEGIN(EV_COMPACT_EVACUATE);
  ta_evacuate(&evacuation, local);
  CAML_EV_END(EV_COMPACT_EVACUATE);
  caml_global_barrier(participating_count);

  CAML_EV_BEGIN(EV_COMPACT_FORWARD);
  if (evacuation.moved_any)
    ta_each_pointer(domain, is_leader, mend, NULL);
  CAML_EV_END(EV_COMPACT_FORWARD);
  caml_global_barrier(participating_count);

  CAML_EV_BEGIN(EV_COMPACT_RELEASE);
  ta_evacuation_sweep(local);
  caml_global_barrier(participating_count);
  if (is_leader) {
    ta_evacuation_clear(&evacuation, &ta_world);
    ta_depot_compact(&ta_world.depot);
    atomic_fetch_add(&caml_compactions_count, 1);
  }
  CAML_EV_END(EV_COMPACT_RELEASE);
  CAML_EV_END(EV_COMPACT);
}
