/* What the tree offers the timer, which is a shared object of its own. A program may have been
 * linked with an older treealloc than the one that times it, so no structure of alloc/ crosses this
 * interface, and a change to it needs a new name for the symbol. The stock allocator has none. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_VIEW_H
#define TREEALLOC_INTEGRATION_OCAML5_VIEW_H

#include "integration/ocaml5/runtime.h"

/* Receives a part of a heap. Headers tile it, and alloc/block.h tells holes from blocks. */
typedef void ta_part_visitor(const ta_word *start, const ta_word *end, bool starts_chunk);

struct ta_view {
  /* Whether the runtime has its heap from the tree. It has not before it starts, nor if
   * `treealloc run` loaded the tree and then could not attach. */
  bool (*is_in_use)(void);

  /* Visits all of a heap, its slabs in address order, and returns its free words. Only the heap's
   * own domain may call this, and not from within an allocation or a sweep. */
  size_t (*visit)(struct caml_heap_state *heap, ta_part_visitor *visitor);

  /* The same, for each heap that an ended domain has left. Any thread may call it. */
  size_t (*visit_orphans)(ta_part_visitor *visitor);

  /* An allocation that finds no hole sweeps for one, and no runtime event shows that. From now on
   * the domain calls `watcher` as it begins and ends. Call this before the runtime starts. */
  void (*watch_sweeping)(void (*watcher)(bool begins));
};

TA_SHARED extern const struct ta_view treealloc_view;

/* The tree calls malloc from here, and nowhere else, for the blocks of its heap. */
TA_SHARED void *treealloc_allocate_guest(size_t bytes);

#endif
