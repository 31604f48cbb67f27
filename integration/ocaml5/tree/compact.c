/* Gc.compact. Every domain runs it at once, just after a cycle has begun: each empties its sparse
 * slabs (alloc/domains/evacuate.h), mends the pointers in its roots and its heap, and sweeps. */
#include "alloc/domains/evacuate.h"
#include "integration/ocaml5/tree/fields.h"
#include "integration/ocaml5/tree/heaps.h"

#pragma GCC visibility push(default)
#include <caml/weak.h>
#pragma GCC visibility pop

_Static_assert(TA_INFIX_TAG == Infix_tag,
               "alloc/domains/evacuate.h knows a pointer into a closure");

static struct ta_evacuation evacuation;

static inline void mend(void *unused, value old, volatile value *place) {
  (void)unused;
  const value present = (value)ta_evacuation_forward(&evacuation, &ta_world, (ta_word)old);
  if (present != old)
    *place = present;
}

static void mend_space(const struct ta_space *space) {
  for (struct ta_chunk chunk = {0}; (chunk = ta_space_chunk_from(space, chunk.end)).start != NULL;)
    for (ta_word *block = chunk.start; block < chunk.end; block += ta_words(*block))
      if (ta_space_is_block(*block) && ta_colour(*block) != ta_world.dead)
        ta_each_field(block, mend, NULL);
}

/* An ephemeron has the abstract tag, so only the domain's lists show that its fields are values. */
static void mend_ephemerons(volatile value *link) {
  for (; *link != 0; link = &Field(*link, CAML_EPHE_LINK_OFFSET)) {
    mend(NULL, *link, link);
    for (mlsize_t i = CAML_EPHE_DATA_OFFSET; i < Wosize_val(*link); i++)
      mend(NULL, Field(*link, i), &Field(*link, i));
  }
}

static void mend_pointers(caml_domain_state *domain, bool is_leader) {
  caml_do_roots(mend, 0, NULL, domain, true);
  caml_memprof_scan_roots(mend, 0, NULL, domain, true);
  if (is_leader)
    caml_scan_global_roots(mend, NULL);
  for (enum ta_space_kind kind = 0; kind < TA_SPACES; kind++)
    mend_space(&ta_local_of(domain->shared_heap)->spaces[kind]);
  mend_ephemerons(&domain->ephe_info->todo);
  mend_ephemerons(&domain->ephe_info->live);
}

void caml_compact_heap(caml_domain_state *domain, int domains, caml_domain_state **participants) {
  struct ta_local *const local = ta_local_of(domain->shared_heap);
  const bool is_leader = participants[0] == domain;
  CAML_EV_BEGIN(EV_COMPACT);

  CAML_EV_BEGIN(EV_COMPACT_EVACUATE);
  ta_evacuate(&evacuation, local);
  CAML_EV_END(EV_COMPACT_EVACUATE);
  caml_global_barrier(domains);

  CAML_EV_BEGIN(EV_COMPACT_FORWARD);
  if (evacuation.moved_any)
    mend_pointers(domain, is_leader);
  CAML_EV_END(EV_COMPACT_FORWARD);
  caml_global_barrier(domains);

  CAML_EV_BEGIN(EV_COMPACT_RELEASE);
  ta_evacuation_sweep(local);
  caml_global_barrier(domains);
  if (is_leader) {
    ta_evacuation_clear(&evacuation, &ta_world);
    ta_depot_give_back_all(&ta_world.depot);
    atomic_fetch_add(&caml_compactions_count, 1);
  }
  CAML_EV_END(EV_COMPACT_RELEASE);
  CAML_EV_END(EV_COMPACT);
}
