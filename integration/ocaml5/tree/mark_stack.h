/* A domain's mark stack, whose type the runtime keeps to itself. An entry is a range of words that
 * the marker has yet to scan. They may lie anywhere, also outside the heap. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TREE_MARK_STACK_H
#define TREEALLOC_INTEGRATION_OCAML5_TREE_MARK_STACK_H

#include "integration/ocaml5/runtime.h"

struct ta_mark_entry {
  const ta_word *start, *end;
};

/* The start of the runtime's structure. */
struct ta_mark_stack {
  struct ta_mark_entry *entries;
  size_t count, capacity;
};

static inline struct ta_mark_stack *ta_mark_stack_of(const caml_domain_state *domain) {
  return (struct ta_mark_stack *)domain->mark_stack;
}

#endif
