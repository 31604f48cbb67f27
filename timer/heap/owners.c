#include "timer/heap/owners.h"

static struct ta_node *nodes;
static uint32_t *node_of; /* by a block's number */
static uint32_t node_end = 1;
static TA_ARRAY(struct ta_owner) owners;
static struct ta_table by_root, by_sharers, by_pair;

/* One search. It may change the owners only of the nodes from `first_open` on: those before belong
 * to an earlier search, or are the blocks of this one's roots. */
static uint32_t first_open, next_node;
static TA_ARRAY(uint32_t) changed; /* nodes whose children have not heard of their new owner */

static uint32_t intern(struct ta_table *table, struct ta_key key, struct ta_owner owner) {
  uint64_t *const number = ta_table_at(table, key);
  if (*number == 0) {
    *number = owners.count;
    TA_PUSH(owners, owner);
  }
  return (uint32_t)*number;
}

static void add_sharer(struct ta_owner *shared, uintptr_t sharer) {
  size_t place = 0;
  while (place < shared->sharer_count && shared->sharers[place] < sharer)
    place++;
  if (place < shared->sharer_count && shared->sharers[place] == sharer)
    return;
  if (shared->sharer_count == TA_SHARERS) {
    shared->has_more_sharers = true;
    return;
  }
  for (size_t i = shared->sharer_count++; i > place; i--)
    shared->sharers[i] = shared->sharers[i - 1];
  shared->sharers[place] = sharer;
}

static void add_sharers(struct ta_owner *shared, uint32_t number) {
  const struct ta_owner *const owner = &owners.items[number];
  if (owner->root.kind != TA_ROOT_SHARED)
    add_sharer(shared, number);
  for (size_t i = 0; i < owner->sharer_count; i++)
    add_sharer(shared, owner->sharers[i]);
  shared->has_more_sharers |= owner->has_more_sharers;
}

static uint32_t unite(uint32_t present, uint32_t other) {
  if (present == other || owners.items[present].has_more_sharers)
    return present;
  uint64_t *const known = ta_table_at(&by_pair, (struct ta_key){present, other, 0});
  if (*known == 0) {
    struct ta_owner shared = {.root.kind = TA_ROOT_SHARED};
    add_sharers(&shared, present);
    add_sharers(&shared, other);
    const struct ta_key key = {shared.sharers[0], shared.sharers[1],
                               2 * shared.sharers[2] + shared.has_more_sharers};
    *known = intern(&by_sharers, key, shared);
  }
  return (uint32_t)*known;
}

static void tell_children(uint32_t parent) {
  const uint32_t owner = nodes[parent].owner;
  for (struct ta_fields fields = ta_host_fields(nodes[parent].block); fields.start != fields.end;
       fields.start++) {
    const uintptr_t block = (*fields.start & 1) != 0 ? 0 : ta_host_block(*fields.start);
    if (block == 0)
      continue;
    uint32_t *const child = &node_of[ta_reach_number(block)];
    if (*child == 0) {
      *child = node_end++;
      nodes[*child] = (struct ta_node){block, parent, owner};
    } else if (*child >= first_open) {
      const uint32_t united = unite(nodes[*child].owner, owner);
      if (united != nodes[*child].owner && *child < next_node)
        TA_PUSH(changed, *child);
      nodes[*child].owner = united;
    }
  }
}

static void start_from(struct ta_root root) {
  uint32_t *const node = &node_of[ta_reach_number(root.block)];
  if (*node != 0)
    return;
  const uint32_t parent = root.kind == TA_ROOT_WEAK ? node_of[ta_reach_number(root.a)] : 0;
  if (parent != 0)
    root.a = nodes[parent].owner;
  *node = node_end++;
  nodes[*node] = (struct ta_node){root.block, parent,
                                  intern(&by_root, (struct ta_key){root.kind, root.a, root.b},
                                         (struct ta_owner){.root = root})};
}

static void search(const struct ta_root *roots, size_t count) {
  next_node = node_end;
  for (size_t i = 0; i < count; i++)
    start_from(roots[i]);
  first_open = node_end;
  while (next_node < node_end) {
    tell_children(next_node++);
    while (changed.count > 0)
      tell_children(changed.items[--changed.count]);
  }
}

struct ta_ownership ta_owners_find(uint64_t blocks) {
  ta_reach_number_blocks();
  nodes = ta_pages((blocks + 1) * sizeof *nodes);
  node_of = ta_pages(blocks * sizeof *node_of);
  TA_PUSH(owners, (struct ta_owner){0});
  for (enum ta_rank rank = 0; rank < TA_RANKS; rank++) {
    const ta_root_list *const roots = ta_roots_of(rank);
    const size_t together = rank < TA_RANK_FRAMES ? roots->count : 1;
    for (size_t i = 0; i < roots->count; i += together)
      search(roots->items + i, together);
  }
  for (const struct ta_node *node = nodes + 1; node < nodes + node_end; node++)
    ta_amount_add(&owners.items[node->owner].retained,
                  ta_reach_amount(node->block, ta_host_shape(node->block)));
  return (struct ta_ownership){nodes, owners.items, node_end, (uint32_t)owners.count};
}

uint32_t ta_owner_of(uintptr_t block) {
  return nodes == NULL ? 0 : nodes[node_of[ta_reach_number(block)]].owner;
}
