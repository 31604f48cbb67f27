/* A stand-in for OCaml 5's runtime, in one thread: domains that begin and end, and the major
 * collector's cycle. Each function does its work on the real heaps and tells the model. */
#ifndef TREEALLOC_FUZZ_DOMAINS_RUNTIME_H
#define TREEALLOC_FUZZ_DOMAINS_RUNTIME_H

#include "fuzz/domains/model/model.h"
#include "fuzz/driver/driver.h"

extern struct ta_world runtime_world;

/* Starts with one running domain, model.heaps[0], which never ends. */
void runtime_start(uint8_t settings, bool has_annexes);

/* Destroys every heap, as caml_shutdown does, and fails if anything is left. */
void runtime_stop(void);

/* Compares the heaps with the model. Returns false once the input has used up its budget of checks,
 * or a real program would have ended for want of memory. The caller then takes no more steps. */
bool runtime_check(void);

/* The rest take the heap of a running domain, unless they say otherwise. */

/* Returns NULL if the allocator refuses, or the model is full. `words` suits `kind`. */
struct model_block *runtime_allocate(struct model_heap *heap, size_t words, enum model_kind kind);

/* Between these two, runtime_allocate does as our copier does, in `heap`. No other function may be
 * called meanwhile. */
void runtime_begin_promotion(struct model_heap *heap);
void runtime_end_promotion(void);

/* Does what the runtime's copier does when it loses the race to promote a continuation. */
void runtime_lose_continuation(struct model_heap *heap);

/* Marks up to `count` blocks. Of a continuation, it does only the first half. */
void runtime_mark(size_t count);

void runtime_sweep(struct model_heap *heap, size_t budget_words);
void runtime_adopt_all(struct model_heap *heap);
void runtime_sample(struct model_heap *heap);

/* For an unused heap. It stays so if there is no memory. */
void runtime_open(struct model_heap *heap);

/* Finishes the domain's sweep, after which it takes part in nothing. */
void runtime_leave(struct model_heap *heap);

/* For a heap whose domain has left. */
void runtime_close(struct model_heap *heap);

struct turn {
  size_t first_heap;    /* domains begin the cycle in order from this one, round the table */
  size_t closing_after; /* when this many have begun, the domains that have left close */
  bool compacts;
};

/* Finishes the cycle, and starts the next. */
void runtime_turn_cycle(struct turn turn);

#endif
