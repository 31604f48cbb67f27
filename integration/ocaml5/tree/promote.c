#include "integration/ocaml5/tree/promote.h"

#include "integration/ocaml5/tree/copier.h"

enum { BATCH_ENTRIES = 512 };

/* A domain's remembered set, which any domain with nothing else to do may help with. An entry is
 * claimed by lowering `unclaimed`, which is zero between collections. */
static struct offer {
  _Alignas(64) atomic_size_t unclaimed;
  value *const *end;
  bool awaits_roots; /* only its domain touches this: the next scan of young roots is the GC's */
} offers[Max_domains_max];

/* No domain with this number or a higher one has made an offer. */
static atomic_size_t offers_end;

static void work_on(struct offer *offer, struct ta_copier *copier) {
  size_t unclaimed = atomic_load_explicit(&offer->unclaimed, memory_order_relaxed);
  while (unclaimed != 0) {
    const size_t count = unclaimed < BATCH_ENTRIES ? unclaimed : BATCH_ENTRIES;
    if (atomic_compare_exchange_weak(&offer->unclaimed, &unclaimed, unclaimed - count)) {
      ta_copier_move_fields(copier, offer->end - unclaimed, count);
      unclaimed -= count;
    }
  }
}

/* The table stays in place until every domain has finished the collection. */
static void make_offer(size_t domain, value *const *entries, size_t count) {
  offers[domain].end = entries + count;
  atomic_store(&offers[domain].unclaimed, count);
  size_t end = atomic_load(&offers_end);
  while (end <= domain && !atomic_compare_exchange_weak(&offers_end, &end, domain + 1))
    continue;
}

static void help_others(struct ta_copier *copier) {
  const size_t end = copier->is_alone ? 0 : atomic_load(&offers_end);
  for (size_t domain = 0; domain < end; domain++)
    work_on(&offers[domain], copier);
}

/* Emptying the table keeps the runtime's copier from going through it again. A domain that is ahead
 * of us may have begun to; that does no harm, since we answer for every entry all the same. */
void ta_promote_remembered(void) {
  const caml_domain_state *const domain = Caml_state;
  struct caml_ref_table *const table = &domain->minor_tables->major_ref;
  const size_t count = (size_t)(table->ptr - table->base);
  __atomic_store_n(&table->ptr, table->base, __ATOMIC_RELAXED);
  struct ta_copier copier = ta_copier_start();
  if (copier.is_alone || count <= BATCH_ENTRIES) {
    ta_copier_move_fields(&copier, table->base, count);
  } else {
    make_offer((size_t)domain->id, table->base, count);
    work_on(&offers[domain->id], &copier);
  }
  ta_copier_finish(&copier);
  offers[domain->id].awaits_roots = true;
}

void treealloc_do_local_roots(scanning_action action, scanning_action_flags flags, void *context,
                              struct caml__roots_block *roots, struct stack_info *stack,
                              value *registers) {
  if ((flags & SCANNING_ONLY_YOUNG_VALUES) == 0 || !offers[Caml_state->id].awaits_roots) {
    caml_do_local_roots(action, flags, context, roots, stack, registers);
    return;
  }
  offers[Caml_state->id].awaits_roots = false;
  struct ta_copier copier = ta_copier_start();
  caml_do_local_roots(ta_copier_move_root, flags, &copier, roots, stack, registers);
  /* As in the runtime, this event sets the copying apart from the scan of the stack. */
  CAML_EV_BEGIN(EV_MINOR_LOCAL_ROOTS_PROMOTE);
  ta_copier_finish(&copier);
  help_others(&copier);
  ta_copier_finish(&copier);
  CAML_EV_END(EV_MINOR_LOCAL_ROOTS_PROMOTE);
}
