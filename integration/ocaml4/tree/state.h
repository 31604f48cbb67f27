/* The one allocator of a running program, which the files of this folder share. The runtime lock
 * guards it. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_TREE_STATE_H
#define TREEALLOC_INTEGRATION_OCAML4_TREE_STATE_H

#include "alloc/options/options.h"
#include "alloc/peak.h"
#include "alloc/signposts.h"
#include "alloc/spares.h"
#include "alloc/trim.h"
#include "integration/ocaml4/backend.h"

#pragma GCC visibility push(hidden)

struct ta_backend {
  uint64_t allocations;
  struct ta_heap heap;
  struct ta_options options;
  bool in_slice;
  uint64_t released_chunks;
  size_t surveyed_work_words; /* what the program had done by the last survey */
  const char *unlisted_chunk; /* the last that the runtime made free without the index */
  size_t unshrunk_words;      /* the stock heap's size, if it would be larger: see pressure.h */
  size_t seam_count;
  struct ta_signposts signposts;
  struct ta_arena arena;
  struct ta_trim trim;
  struct ta_spares spares;
  struct ta_peak peak;
  uint64_t seams[TA_ARENA_UNITS / 64]; /* the units that begin with one: see seams.h */
};

extern struct ta_backend ta_backend;

/* Reads the options and prepares the allocator, before the first chunk exists. */
void ta_backend_start(void);

#pragma GCC visibility pop

/* Follows every change to the free space: the runtime reads its total without asking. */
static inline void ta_backend_publish(void) {
  caml_fl_cur_wsz = ta_backend.heap.free_words;
}

#endif
