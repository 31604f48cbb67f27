/* The runtime's mark stack, whose type it keeps to itself. An entry is the rest of one block's
 * fields: on 4.13 as a block and an index, and on 4.14 as two addresses. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_MARK_STACK_H
#define TREEALLOC_INTEGRATION_OCAML4_MARK_STACK_H

#include "integration/ocaml4/runtime.h"

#if OCAML_VERSION_MINOR < 14
struct ta_mark_entry {
  const ta_word *fields;
  size_t index;
};

static inline struct ta_mark_entry ta_mark_entry(const ta_word *block, size_t first, size_t words) {
  (void)words;
  return (struct ta_mark_entry){block + 1, first - 1};
}

static inline const ta_word *ta_mark_entry_start(const struct ta_mark_entry *entry) {
  return entry->fields + entry->index;
}

static inline const ta_word *ta_mark_entry_end(const struct ta_mark_entry *entry) {
  return entry->fields - 1 + ta_words(entry->fields[-1]);
}

static inline void ta_mark_entry_skip(struct ta_mark_entry *entry, size_t fields) {
  entry->index += fields;
}

/* This runtime scans all of a closure if it can tell code from blocks by their addresses.
 * `treealloc run` may meet a runtime of the other kind than ours, so only the runtime itself puts a
 * closure on its stack. */
enum { TA_SCANS_WHOLE_CLOSURES = !TA_FORBIDS_NAKED_POINTERS, TA_PUSHES_CLOSURES = false };
#else
struct ta_mark_entry {
  const ta_word *start, *end;
};

static inline struct ta_mark_entry ta_mark_entry(const ta_word *block, size_t first, size_t words) {
  return (struct ta_mark_entry){block + first, block + words};
}

static inline const ta_word *ta_mark_entry_start(const struct ta_mark_entry *entry) {
  return entry->start;
}

static inline const ta_word *ta_mark_entry_end(const struct ta_mark_entry *entry) {
  return entry->end;
}

static inline void ta_mark_entry_skip(struct ta_mark_entry *entry, size_t fields) {
  entry->start += fields;
}

enum { TA_SCANS_WHOLE_CLOSURES = false, TA_PUSHES_CLOSURES = true };
#endif

struct ta_mark_stack {
  struct ta_mark_entry *entries;
  size_t count, capacity;
};

#endif
