/* All the major heaps of an OCaml 5 process: how they begin and end, and how a cycle turns.
 *
 * The heap of a domain that has ended is an orphan. A domain that is about to grow adopts one that
 * has room, and whatever orphans remain when a cycle starts are shared out among the domains that
 * allocate most. Adoption grafts one index onto the other, so it reads no block.
 *
 * A cycle starts with the world stopped and every sweep finished. One thread calls
 * ta_world_turn_cycle, and then each domain that takes part calls ta_world_begin_cycle. A domain
 * that is ending may take no part although its heap is still open. The last to begin the cycle
 * empties that heap into its own, so that no block misses a sweep or a compaction.
 */
#ifndef TREEALLOC_ALLOC_DOMAINS_WORLD_H
#define TREEALLOC_ALLOC_DOMAINS_WORLD_H

#include "alloc/domains/local.h"

/* What counts as the sweeper's work, besides the words of live blocks. */
struct ta_discount {
  unsigned dead_log[TA_SPACES]; /* a dead block's words, shifted right by its space's entry */
  bool counts_holes;            /* the words of holes among movable blocks */
  /* A heap of this size reports less for the garbage that it finds, which shortens its cycles. With
   * a rebate, dead words let live ones go uncounted. Without, a quarter of them count. */
  size_t least_brisk_slabs;
  bool has_rebate;
};

struct ta_world_settings {
  uintptr_t base; /* these three as for ta_depot_init */
  bool huge_pages, gives_back;
  /* For each ta_local and a compaction's plans, and for the index. Any thread may call them. */
  struct ta_node_source source, node_source;
  enum ta_colour dead;
  struct ta_discount discount;
  struct ta_guest_source guest_source; /* without it or `gives_back`, every block gets slabs */
};

struct ta_world {
  /* These change only while the world is stopped. */
  enum ta_colour dead;
  struct ta_discount discount;
  struct ta_node_source source, node_source;
  struct ta_guest_source guest_source;
  /* If it is not NULL, a domain calls it before and after it sweeps in search of room. */
  void (*search_watcher)(bool begins);

  /* It guards the rest, and all of each orphan. The depot's is taken after it. */
  pthread_mutex_t lock;
  struct ta_local *locals;
  size_t orphans;
  uint64_t cycle;
  size_t awaited_domains, awaited_heirs; /* that have yet to begin the cycle */
  uint64_t closed_allocations;           /* by heaps that are gone */
  struct ta_figures unsampled;           /* of orphans, and each heap's `unsampled` */
  struct ta_legacy legacy;

  struct ta_depot depot;
};

/* `world` is all zero, except perhaps for `search_watcher`. */
void ta_world_init(struct ta_world *world, struct ta_world_settings settings);

/* A new and empty heap, or NULL. It holds no slab until it allocates, and makes no lanes while it
 * has fewer than `least_lane_slabs` for movable blocks. */
struct ta_local *ta_world_open(struct ta_world *world, size_t least_lane_slabs);

/* The domain has ended. Its heap, which has been swept, becomes an orphan. */
void ta_world_close(struct ta_local *local);

/* Adopts an orphan that has free space where a block of `words` would go, if there is one. */
bool ta_world_adopt_for(struct ta_local *local, size_t words);

/* Adopts every orphan. Returns false if there was no memory for the index of some. */
bool ta_world_adopt_all(struct ta_local *local);

/* Starts a cycle in which blocks of the colour `dead` are dead, and `domains` take part. */
void ta_world_turn_cycle(struct ta_world *world, enum ta_colour dead, size_t domains);

/* Adopts this domain's share, and makes all of its heap unswept. Returns false if there was no
 * memory for the index, in which case some blocks belong to no domain and the program must end. */
bool ta_world_begin_cycle(struct ta_local *local);

/* The host keeps a sample of each running domain's figures, and adds ta_world_unsampled to their
 * sum. What a heap adopts stays in that second part until its next sample, so it is counted once.
 */
struct ta_figures ta_world_sample(struct ta_local *local);
struct ta_figures ta_world_unsampled(struct ta_world *world);

/* How many blocks were ever allocated. Exact only while no other domain runs. */
uint64_t ta_world_allocations(struct ta_world *world);

#endif
