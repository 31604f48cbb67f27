/* Each way in which corrupt_tree.ml breaks an invariant of a space or of the depot. */
#include <caml/version.h>

#if OCAML_VERSION_MAJOR >= 5
#include "alloc/domains/bits.h"
#include "integration/ocaml5/backend.h"

#include <string.h>
#include <unistd.h>

static struct ta_node *leaf_of(const struct ta_space *space, uintptr_t address) {
  struct ta_node *node = space->heap.holes.radix.root;
  while (node != NULL && !ta_node_is_leaf(node))
    node = node->child[ta_node_slot(node, address)];
  return node != NULL && address - node->base < TA_SLAB_BYTES ? node : NULL;
}

static struct ta_local *heap_of(value row) {
  struct ta_local *local = treealloc_world()->locals;
  while (leaf_of(&local->spaces[TA_MOVABLE], (uintptr_t)row) == NULL)
    local = local->next;
  return local;
}

/* A granule in which two holes start. */
static unsigned find_granule(const struct ta_node *leaf) {
  for (unsigned granule = 0; granule < TA_FANOUT; granule++)
    if (leaf->first[granule] != NULL && ta_tree_link(leaf->first[granule]) != NULL)
      return granule;
  caml_failwith("found no holes");
}

static bool damage_holes(const char *damage, struct ta_node *leaf, value row) {
  const unsigned granule = find_granule(leaf);
  ta_word *const first = leaf->first[granule], *const second = ta_tree_link(first);
  if (strcmp(damage, "link") == 0) {
    first[1] = (ta_word)Hp_val(row);
  } else if (strcmp(damage, "swap") == 0) {
    first[1] = second[1];
    second[1] = (ta_word)first;
    leaf->first[granule] = second;
  } else if (strcmp(damage, "split") == 0) {
    first[2] = ta_header(ta_words(*first) - 2, TA_UNMARKABLE, 0);
    first[0] = ta_header(2, TA_UNMARKABLE, 0);
  } else if (strcmp(damage, "largest") == 0) {
    leaf->largest[granule]++;
  } else {
    return false;
  }
  return true;
}

static bool damage_space(const char *damage, struct ta_local *local, value row) {
  struct ta_space *const space = &local->spaces[TA_MOVABLE];
  if (strcmp(damage, "free-words") == 0)
    space->heap.free_words++;
  else if (strcmp(damage, "used-words") == 0)
    space->used_words++;
  else if (strcmp(damage, "blocks") == 0)
    space->blocks++;
  else if (strcmp(damage, "slabs") == 0)
    space->slabs++;
  else if (strcmp(damage, "top") == 0)
    space->top = (ta_word *)row;
  else if (strcmp(damage, "cursor") == 0)
    space->cursor = (ta_word *)row;
  else if (strcmp(damage, "shared") == 0)
    local->spaces[TA_FIXED] = *space;
  else
    return false;
  return true;
}

static bool damage_depot(const char *damage, struct ta_world *world, value row) {
  struct ta_depot *const depot = &world->depot;
  const size_t lent = ta_depot_slab_of(depot, (uintptr_t)row);
  if (strcmp(damage, "freed") == 0) {
    ta_bits_fill(depot->free, lent, lent + 1, true);
  } else if (strcmp(damage, "warmed") == 0) {
    ta_bits_fill(depot->warm, lent, lent + 1, true);
  } else if (strcmp(damage, "lost") == 0) {
    ta_bits_fill(depot->warm, 0, depot->end_slab, false);
    if (ta_bits_fill(depot->free, 0, depot->end_slab, false) == 0)
      caml_failwith("found no free slab");
  } else if (strcmp(damage, "warm-slabs") == 0) {
    depot->figures.warm_slabs++;
  } else if (strcmp(damage, "lent-slabs") == 0) {
    depot->figures.lent_slabs++;
  } else if (strcmp(damage, "orphans") == 0) {
    world->orphans++;
  } else {
    return false;
  }
  return true;
}

static const char *kind_of(const struct ta_local *local) {
  if (local->is_orphan)
    return "orphan";
  return local == ta_local_of(Caml_state->shared_heap) ? "own" : "other";
}

value corrupt_tree_damage(value name, value kind, value row) {
  const char *const damage = String_val(name);
  struct ta_local *const local = heap_of(row);
  if (strcmp(String_val(kind), kind_of(local)) != 0)
    return Val_unit;
  if (!damage_holes(damage, leaf_of(&local->spaces[TA_MOVABLE], (uintptr_t)row), row) &&
      !damage_space(damage, local, row) && !damage_depot(damage, local->world, row) &&
      strcmp(damage, "none") != 0)
    caml_invalid_argument("unknown damage");
  caml_empty_minor_heaps_once();
  _exit(0);
}

value corrupt_tree_is_alone(value unit) {
  (void)unit;
  return Val_bool(caml_domain_alone());
}
#endif
