/* OCAMLRUNPARAM=V=1: as each cycle ends, every domain checks that all it can reach was marked, and
 * that the totals of its heap are right. A failure is a fatal error. */
#include "integration/ocaml5/tree/fields.h"
#include "integration/ocaml5/tree/heaps.h"

#pragma GCC visibility push(default)
#include <caml/addrmap.h>
#pragma GCC visibility pop

struct walk {
  struct addrmap seen;
  ta_word **pending;
  size_t count, capacity;
};

static void require(bool holds, const char *flaw, const void *address) {
  if (!holds)
    caml_fatal_error("heap verification: %s, at %p", flaw, address);
}

static void reach(void *context, value reached, volatile value *place) {
  (void)place;
  struct walk *const walk = context;
  if (Is_long(reached))
    return;
  if (Tag_val(reached) == Infix_tag)
    reached -= (value)Infix_offset_val(reached);
  ta_word *const block = (ta_word *)Hp_val(reached);
  /* Outside the slabs there are guests (alloc/domains/annex.h), and static data. */
  const bool in_heap = ta_depot_slab_of(&ta_world.depot, (uintptr_t)block) < TA_DEPOT_SLABS ||
                       ta_colour(*block) != TA_UNMARKABLE;
  require(!in_heap || ta_colour(*block) == caml_global_heap_state.UNMARKED,
          "a reachable block was not marked", block);
  if (!in_heap)
    return;
  value *const seen = caml_addrmap_insert_pos(&walk->seen, reached);
  if (*seen != ADDRMAP_NOT_PRESENT)
    return;
  *seen = Val_unit;
  if (walk->count == walk->capacity) {
    walk->capacity = 2 * walk->capacity + 64;
    walk->pending = caml_stat_resize_noexc(walk->pending, walk->capacity * sizeof *walk->pending);
    if (walk->pending == NULL)
      ta_heaps_out_of_memory();
  }
  walk->pending[walk->count++] = block;
}

static void verify_reachable(caml_domain_state *domain) {
  struct walk walk = {.seen = ADDRMAP_INIT};
  caml_do_roots(reach, 0, &walk, domain, true);
  caml_scan_global_roots(reach, &walk);
  while (walk.count > 0)
    ta_each_field(walk.pending[--walk.count], reach, &walk);
  caml_addrmap_clear(&walk.seen);
  caml_stat_free(walk.pending);
}

static void verify_totals(const struct ta_space *space) {
  size_t used_words = 0, free_words = 0, blocks = 0;
  for (struct ta_chunk chunk = {0};
       (chunk = ta_space_chunk_from(space, chunk.end)).start != NULL;) {
    for (const ta_word *block = chunk.start; block < chunk.end; block += ta_words(*block)) {
      const size_t words = ta_words(*block);
      require(words <= (size_t)(chunk.end - block), "a block runs past its chunk", block);
      require(!ta_space_is_block(*block) || ta_colour(*block) != caml_global_heap_state.MARKED,
              "a dead block was not swept", block);
      blocks += ta_space_is_block(*block) && !ta_space_is_filler(*block);
      if (ta_is_unmarkable_hole(*block))
        free_words += words;
      else if (*block != TA_FRAGMENT)
        used_words += words;
    }
  }
  require(used_words == space->used_words && free_words == space->heap.free_words &&
              blocks == space->blocks,
          "the totals of a domain's heap are wrong", space);
}

static void verify_annex(const struct ta_annex *annex) {
  size_t words = 0, blocks = 0;
  for (const struct ta_guest *guest = annex->guests[TA_SWEPT]; guest != NULL; guest = guest->next) {
    require(ta_colour(*guest->block) != caml_global_heap_state.MARKED, "a dead block was not swept",
            guest->block);
    words += guest->words;
    blocks++;
  }
  require(words == annex->words && blocks == annex->blocks,
          "the totals of a domain's heap are wrong", annex);
}

void caml_verify_heap_from_stw(caml_domain_state *domain) {
  for (enum ta_space_kind kind = 0; kind < TA_SPACES; kind++)
    verify_totals(&ta_local_of(domain->shared_heap)->spaces[kind]);
  verify_annex(&ta_local_of(domain->shared_heap)->annex);
  verify_reachable(domain);
}
