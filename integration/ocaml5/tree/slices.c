#include "integration/ocaml5/tree/slices.h"

enum {
  MOST_PARTS = 8,
  LEAST_PART_WORDS = 128 * 1024, /* about half a millisecond of marking */
  /* A cycle that ends in a late part lets up to half a minor heap more into the major one. That has
   * to be a small part of it. */
  LEAST_MINOR_HEAPS = 16,
};

/* This is written and read only while there is one domain. */
static struct plan {
  intnat most_parts;    /* the running slice and those that may follow; 0 outside our own slices */
  intnat later_parts;   /* that the latest slice has left work for */
  const value *trigger; /* of the next of those */
} plan;

void ta_slices_hold_back(uintnat work_words) {
  if (!caml_domain_alone() || plan.most_parts == 0)
    return;
  caml_domain_state *const domain = Caml_state;
  const intnat due_words = (intnat)((uintnat)domain->slice_target - work_words);
  const intnat worthwhile = due_words / LEAST_PART_WORDS;
  const intnat parts = worthwhile < plan.most_parts ? worthwhile : plan.most_parts;
  plan.most_parts = 0;
  if (parts <= 1 ||
      Wsize_bsize(caml_heap_size(domain->shared_heap)) < LEAST_MINOR_HEAPS * domain->minor_heap_wsz)
    return;
  plan.later_parts = parts - 1;
  domain->slice_target -= due_words / parts * plan.later_parts;
}

/* The runtime acts on a trigger as soon as the largest young block would pass it. A trigger at the
 * end of the minor heap is for a minor collection. */
static bool is_at_slice_trigger(const caml_domain_state *domain) {
  return domain->young_trigger != domain->young_start &&
         domain->young_ptr - domain->young_trigger < Whsize_wosize(Max_young_wosize);
}

void treealloc_handle_gc_interrupt(void) {
  caml_domain_state *const domain = Caml_state;
  /* The debug runtime asserts that the trigger is in the middle. */
  if (!caml_domain_alone() || !is_at_slice_trigger(domain) || caml_failed_assert != NULL) {
    caml_handle_gc_interrupt();
    return;
  }
  const bool is_later_part = domain->young_trigger == plan.trigger;
  if (is_later_part)
    domain->requested_major_slice = 1;
  plan = (struct plan){.most_parts = is_later_part ? plan.later_parts : MOST_PARTS};
  caml_handle_gc_interrupt();
  plan.most_parts = 0;

  /* A slice that ends a cycle may have emptied the minor heap, and set the usual trigger. */
  if (plan.later_parts == 0 || domain->young_trigger != domain->young_start)
    return;
  const intnat gap_words = (domain->young_ptr - domain->young_start) / (plan.later_parts + 1);
  plan.trigger = domain->young_trigger = domain->young_ptr - gap_words;
  caml_reset_young_limit(domain);
}
