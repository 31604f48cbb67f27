/* The layout of a block in OCaml's major heap.
 *
 *   | wosize : 54 | colour : 2 | tag : 8 |  field 0  | ... |  field wosize-1  |
 *   ^ a block is named by the address of this header
 *
 * A size called `words` counts the header; one called `wosize` does not. Headers tile each chunk.
 * Free space is either a hole (two words or more) or a fragment (one word, all zero).
 *
 * On OCaml 4 a hole is blue and a dead block white. On OCaml 5 three colours take turns to mean
 * dead, unmarked and marked, and the fourth, which is OCaml 4's black, means "not markable". A hole
 * has that colour and tag 0; a live continuation has it too while a marker scans it.
 */
#ifndef TREEALLOC_ALLOC_BLOCK_H
#define TREEALLOC_ALLOC_BLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uintptr_t ta_word;

enum ta_colour {
  TA_WHITE = 0 << 8,
  TA_GREY = 1 << 8,
  TA_BLUE = 2 << 8,
  TA_BLACK = 3 << 8,
  TA_UNMARKABLE = TA_BLACK,
};

enum {
  TA_WOSIZE_SHIFT = 10,
  TA_COLOUR_MASK = 3 << 8,
  TA_TAG_MASK = 0xff,
  TA_INFIX_TAG = 249,
  TA_ABSTRACT_TAG = 251, /* from this one up, blocks hold no values */
  TA_CUSTOM_TAG = 255,
  TA_FRAGMENT = 0,
  TA_MIN_HOLE_WORDS = 2,
};

/* The head of the table that field 0 of a custom block points to. */
struct ta_custom_operations {
  const char *identifier;
  void (*finalise)(intptr_t value);
};

static inline ta_word ta_header(size_t words, enum ta_colour colour, unsigned tag) {
  return ((words - 1) << TA_WOSIZE_SHIFT) + (ta_word)colour + tag;
}

static inline size_t ta_words(ta_word header) {
  return (header >> TA_WOSIZE_SHIFT) + 1;
}

static inline enum ta_colour ta_colour(ta_word header) {
  return (enum ta_colour)(header & TA_COLOUR_MASK);
}

static inline unsigned ta_tag(ta_word header) {
  return (unsigned)(header & TA_TAG_MASK);
}

/* The header of a block that other domains may be marking, or forcing if it is a lazy value. */
static inline ta_word ta_load_header(const ta_word *block) {
  return __atomic_load_n(block, __ATOMIC_RELAXED);
}

/* Whether a header of OCaml 5's heap is a hole's. */
static inline bool ta_is_unmarkable_hole(ta_word header) {
  return (header & (TA_COLOUR_MASK | TA_TAG_MASK)) == TA_UNMARKABLE;
}

/* The header of a hole on OCaml 4. */
static inline ta_word ta_hole_header(size_t words) {
  return ta_header(words, TA_BLUE, 0);
}

/* Runs the finaliser of a dead block, if it has one. */
static inline void ta_finalise(ta_word *block) {
  if (ta_tag(*block) == TA_CUSTOM_TAG) {
    const struct ta_custom_operations *operations = (const struct ta_custom_operations *)block[1];
    if (operations->finalise != NULL)
      operations->finalise((intptr_t)(block + 1));
  }
}

#endif
