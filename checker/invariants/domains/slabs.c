/* Who holds each slab: the depot's sets and counts against the leaves of every space. */
#include "checker/invariants/domains/world.h"

#include "alloc/domains/bits.h"
#include "checker/invariants/scan.h"

#include <stdlib.h>

struct census {
  const struct ta_world_view *view;
  const struct ta_depot *depot;
  struct ta_scan scan; /* of no chunks: it only describes violations */
  uint64_t *in_a_space;
  size_t lent_slabs;
};

static bool is_withheld(const struct census *census, const void *slab) {
  return census->view->is_withheld != NULL && census->view->is_withheld(slab);
}

static bool check_count(const struct census *census, const size_t *count, size_t found,
                        const char *what) {
  return *count == found ||
         ta_scan_fail(&census->scan, TA_FREE_TOTAL, count,
                      "the count of %s is %zu, but there are %zu", what, *count, found);
}

static bool claim(struct census *census, const ta_word *start) {
  const size_t slab = ta_depot_slab_of(census->depot, (uintptr_t)start);
  const char *flaw = NULL;
  if (slab >= census->depot->end_slab || !ta_depot_has_mapped(census->depot, start))
    flaw = "is not mapped";
  else if (ta_bits_test(census->depot->free, slab) || is_withheld(census, start))
    flaw = "is not lent";
  else if (ta_bits_fill(census->in_a_space, slab, slab + 1, true) == 0)
    flaw = "another space has too";
  return flaw == NULL ||
         ta_scan_fail(&census->scan, TA_MEMBERSHIP, start, "a space has the slab at %p, which %s",
                      (const void *)start, flaw);
}

static bool check_space(struct census *census, const struct ta_space *space) {
  size_t slabs = 0;
  for (struct ta_chunk chunk = {0};
       (chunk = ta_space_chunk_from(space, chunk.end)).start != NULL;) {
    for (const ta_word *start = chunk.start; start < chunk.end; start += TA_SLAB_WORDS, slabs++)
      if (!claim(census, start))
        return false;
    if ((uintptr_t)chunk.end > (uintptr_t)space->top)
      return ta_scan_fail(&census->scan, TA_MAXIMA, &space->top,
                          "a space's top is %p, but one of its chunks ends at %p",
                          (const void *)space->top, (const void *)chunk.end);
  }
  census->lent_slabs += slabs;
  return check_count(census, &space->slabs, slabs, "a space's slabs");
}

static bool check_heaps(struct census *census) {
  const struct ta_world *const world = census->view->world;
  size_t orphans = 0;
  for (const struct ta_local *local = world->locals; local != NULL; local = local->next) {
    orphans += local->is_orphan;
    for (enum ta_space_kind kind = 0; kind < TA_SPACES; kind++)
      if (!check_space(census, &local->spaces[kind]))
        return false;
  }
  return check_count(census, &world->orphans, orphans, "orphans");
}

static const char *flaw_of_slab(const struct census *census, size_t slab, const void *start) {
  const bool is_free = ta_bits_test(census->depot->free, slab);
  if (ta_bits_test(census->depot->warm, slab) && !is_free)
    return "warm, but not free";
  if (!ta_depot_has_mapped(census->depot, start))
    return is_free ? "free, but not mapped" : NULL;
  if (is_withheld(census, start))
    return is_free ? "free, but withheld" : NULL;
  return is_free || ta_bits_test(census->in_a_space, slab) ? NULL : "lent, but in no space";
}

static bool check_depot(const struct census *census) {
  const struct ta_depot *const depot = census->depot;
  size_t warm_slabs = 0;
  for (size_t slab = 0; slab < depot->end_slab; slab++) {
    const void *const start = (const void *)(depot->base + slab * TA_SLAB_BYTES);
    const char *const flaw = flaw_of_slab(census, slab, start);
    if (flaw != NULL)
      return ta_scan_fail(&census->scan, TA_MEMBERSHIP, start, "the slab at %p is %s", start, flaw);
    warm_slabs += ta_bits_test(depot->warm, slab);
  }
  return check_count(census, &depot->figures.warm_slabs, warm_slabs, "warm slabs") &&
         check_count(census, &depot->figures.lent_slabs, census->lent_slabs, "lent slabs");
}

enum ta_verdict ta_check_slabs(const struct ta_world_view *view, struct ta_violation *violation) {
  const struct ta_heap_view no_chunks = {0};
  struct census census = {.view = view,
                          .depot = &view->world->depot,
                          .scan = {.view = &no_chunks, .violation = violation},
                          .in_a_space =
                              calloc(view->world->depot.end_slab / 64 + 1, sizeof(uint64_t))};
  if (census.in_a_space == NULL)
    return TA_NO_MEMORY;
  const bool sound = check_heaps(&census) && check_depot(&census);
  free(census.in_a_space);
  return sound ? TA_SOUND : TA_VIOLATED;
}
