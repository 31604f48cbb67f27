/* Every place that may hold a pointer to a major block, for a compaction to mend. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TREE_POINTERS_H
#define TREEALLOC_INTEGRATION_OCAML5_TREE_POINTERS_H

#include "integration/ocaml5/backend.h"
#include "integration/ocaml5/tree/fields.h"

#pragma GCC visibility push(default)
#include <caml/weak.h>
#pragma GCC visibility pop

static inline __attribute__((always_inline)) void
ta_each_pointer_in_heap(const struct ta_local *local, scanning_action visit, void *context) {
  const enum ta_colour dead = local->world->dead;
  for (const struct ta_space *space = local->spaces; space < local->spaces + TA_SPACES; space++)
    for (struct ta_chunk chunk = {0};
         (chunk = ta_space_chunk_from(space, chunk.end)).start != NULL;)
      for (ta_word *block = chunk.start; block < chunk.end;
           block = ta_step_over(block, ta_words(*block)))
        if (ta_space_is_block(*block) && ta_colour(*block) != dead)
          ta_each_field(block, visit, context);
  for (struct ta_guest *guest = local->annex.guests[TA_UNSWEPT]; guest != NULL; guest = guest->next)
    if (ta_colour(*guest->block) != dead)
      ta_each_field(guest->block, visit, context);
}

/* An ephemeron has the abstract tag, so only the domain's lists show that its fields are values. */
static inline void ta_each_pointer_in_ephemerons(volatile value *link, scanning_action visit,
                                                 void *context) {
  for (; *link != 0; link = &Field(*link, CAML_EPHE_LINK_OFFSET)) {
    visit(context, *link, link);
    for (mlsize_t i = CAML_EPHE_DATA_OFFSET; i < Wosize_val(*link); i++)
      visit(context, Field(*link, i), &Field(*link, i));
  }
}

/* Shows `visit` the roots, the live blocks' fields and the ephemerons of one domain, and for the
 * leader the global roots too. A cycle has just begun, and the world is stopped. */
static inline __attribute__((always_inline)) void
ta_each_pointer(caml_domain_state *domain, bool is_leader, scanning_action visit, void *context) {
  caml_do_roots(visit, 0, context, domain, true);
  caml_memprof_scan_roots(visit, 0, context, domain, true);
  if (is_leader)
    caml_scan_global_roots(visit, context);
  ta_each_pointer_in_heap(ta_local_of(domain->shared_heap), visit, context);
  ta_each_pointer_in_ephemerons(&domain->ephe_info->todo, visit, context);
  ta_each_pointer_in_ephemerons(&domain->ephe_info->live, visit, context);
}

#endif
