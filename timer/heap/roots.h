/* The roots of a copy's heap, in order of their claim to what they reach.
 *
 * A function's frame often points into a global table for a moment, and should not then be said to
 * share it. So a root has a claim only to what no root of an earlier rank reaches. */
#ifndef TREEALLOC_TIMER_HEAP_ROOTS_H
#define TREEALLOC_TIMER_HEAP_ROOTS_H

#include "timer/heap/tables.h"

enum ta_rank {
  TA_RANK_GLOBALS,
  TA_RANK_C_GLOBALS,
  /* From here on, each root also comes before the later ones of its own rank. */
  TA_RANK_FRAMES,
  TA_RANK_STANDARD_FRAMES,
  TA_RANK_OTHERS,
  TA_RANK_WEAK,
  TA_RANKS
};

/* With the meanings of `a` and `b`. Roots that agree in all three count as one. */
enum ta_root_kind {
  TA_ROOT_GLOBAL,          /* the address of a module's field, and of the module */
  TA_ROOT_BYTECODE_GLOBAL, /* its number */
  TA_ROOT_C_GLOBAL,        /* its address if it is a static variable, or else 0 */
  TA_ROOT_CALLBACK,        /* the name that Callback.register gave it */
  TA_ROOT_FRAME,           /* the frame, and if that is the standard library's, the nearest other */
  TA_ROOT_FIBER,           /* the same, in a fiber that is running */
  TA_ROOT_C_LOCAL,         /* the frame that called the stub, in the same way */
  TA_ROOT_FINALISER,       /* its code, as ta_host_address has it */
  TA_ROOT_RUNTIME,         /* a text that says what it is */
  TA_ROOT_WEAK,            /* the weak array or ephemeron */
  TA_ROOT_SHARED,          /* no root, but an owner that stands for several: see owners.h */
  TA_ROOT_KINDS
};

struct ta_root {
  uintptr_t block;
  enum ta_root_kind kind;
  uintptr_t a, b;
};

typedef TA_ARRAY(struct ta_root) ta_root_list;

/* Adds a root, unless `field` points to no block of the heap. */
void ta_roots_add(enum ta_rank rank, uintptr_t field, enum ta_root_kind kind, uintptr_t a,
                  uintptr_t b);

const ta_root_list *ta_roots_of(enum ta_rank rank);

#endif
