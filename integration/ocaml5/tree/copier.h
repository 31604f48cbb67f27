/* Copies young blocks to the major heap, with the allocator inlined.
 *
 * Several domains, and the runtime's own copier, may work on the same young blocks at once. All
 * follow the runtime's protocol. The one that changes a young header to "being moved" owns the
 * block. It writes the new address to field 0, and then zeroes the header. No other word of a young
 * block is ever written, because a rival may still be reading it.
 *
 * That is why this is not OCaml 4's copier, which links young blocks through their field 1.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TREE_COPIER_H
#define TREEALLOC_INTEGRATION_OCAML5_TREE_COPIER_H

#include "alloc/domains/runs.h"
#include "integration/ocaml5/backend.h"

/* What stays the same for a whole collection, and what the copier has done. */
struct ta_copier {
  struct ta_runs runs;
  uintptr_t young_start, young_half_bytes; /* of all domains' minor heaps */
  ta_word colour;
  bool is_alone;
  /* Young blocks that have moved, but whose fields have not. They are linked through field 1 of
   * their copies. */
  ta_word *unscanned;
};

/* For the calling domain, within a minor collection. */
struct ta_copier ta_copier_start(void);

/* A scanning_action, whose context is a ta_copier: moves the block that `*place` points to, if it
 * is young. What that block points to may be left for later. */
void ta_copier_move_root(void *context, value root, volatile value *place);

/* Promotes all that `count` fields of the remembered set reach. */
void ta_copier_move_fields(struct ta_copier *copier, value *const *fields, size_t count);

/* Promotes whatever was left for later, and counts it all for the GC's pacing. */
void ta_copier_finish(struct ta_copier *copier);

#endif
