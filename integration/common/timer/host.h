/* What the timer's shared code needs of a runtime beyond family.h. Each family's host.c defines
 * these. */
#ifndef TREEALLOC_INTEGRATION_COMMON_TIMER_HOST_H
#define TREEALLOC_INTEGRATION_COMMON_TIMER_HOST_H

#include "integration/common/family.h"

#pragma GCC visibility push(default)
#include <caml/backtrace_prim.h>
#include <caml/bigarray.h>
#include <caml/fix_code.h>
#include <caml/weak.h>

/* Only the bytecode runtime has these. */
#pragma weak caml_start_code
#pragma weak caml_code_size
#pragma GCC visibility pop

/* The number of the domain in whose hook this thread is. */
unsigned ta_host_domain(void);

/* The OCaml stack of the running thread or fiber, from `top` up to `end`. In native code, `pc` is
 * the return address into the frame at `top`. It is all zero if there is no stack. */
struct ta_stack {
  uintptr_t pc;
  const char *top, *end;
};

struct ta_stack ta_host_stack(void);

/* Whether C code with a frame at `c_frame` was called from that stack, and not on another thread or
 * before the runtime has started. It is safe to ask at any time. */
bool ta_host_is_calling(const void *c_frame);

/* The descriptor of the native frame that has this return address. NULL if there is none, or if the
 * frame is the one through which C has called OCaml. */
frame_descr *ta_host_frame(uintptr_t pc);

/* Moves `stack` from its top frame, which `frame` describes, to the next. */
void ta_host_pop(struct ta_stack *stack, frame_descr *frame);

int ta_host_line(const struct caml_loc_info *place);

/* The first weak array or ephemeron of each of this domain's lists of them, or 0. */
enum { TA_WEAK_LISTS = 2 };
value ta_host_weak_list(size_t index);

/* Whether `v` is a block of the major heap which this cycle has not marked yet. */
bool ta_host_is_unmarked(value v);

/* A number for the cycle that is marking, which differs from one to the next. It is 0 if none is,
 * so that unmarked blocks may have been freed. */
uint64_t ta_host_marking_cycle(void);

/* The end of this domain's minor heap, from which it is filled downwards. */
const value *ta_host_young_end(void);

/* Its size, or 0 if this thread is in no domain. */
uint64_t ta_host_young_words(void);

/* Whether this call of malloc, which returns to `from`, is for the major or the minor heap. */
bool ta_host_is_heap_malloc(uintptr_t from, size_t bytes);

#endif
