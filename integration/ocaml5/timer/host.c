/* OCaml 5 as the timer's shared code sees it. integration/common/timer/host.h has the contracts. */
#include "integration/common/timer/host.h"

#include "integration/ocaml5/timer/internals.h"
#include "integration/ocaml5/timer/tree.h"

unsigned ta_host_domain(void) {
  return (unsigned)Caml_state->id;
}

struct ta_stack ta_host_stack(void) {
  struct stack_info *const fiber = Caml_state->current_stack;
  if (fiber == NULL)
    return (struct ta_stack){0};
  char *top = (char *)fiber->sp;
  uintnat pc = 0;
  if (ta_is_native())
    caml_get_stack_sp_pc(fiber, &top, &pc);
  const char *const end = (const char *)Stack_high(fiber);
  return top < end ? (struct ta_stack){pc, top, end} : (struct ta_stack){0};
}

/* Each runtime keeps a link on the C stack of the thread that runs OCaml code. A domain that is
 * starting or ending has none, and its OCaml stack may have been freed. */
bool ta_host_is_calling(const void *c_frame) {
  enum { MOST_C_STACK_BYTES = 1 << 18 };
  if (Caml_state_opt == NULL)
    return false;
  const void *const link =
      ta_is_native() ? (const void *)Caml_state->c_stack : (const void *)Caml_state->external_raise;
  return (uintptr_t)link - (uintptr_t)c_frame < MOST_C_STACK_BYTES;
}

frame_descr *ta_host_frame(uintptr_t pc) {
  frame_descr *const frame = caml_find_frame_descr(caml_get_frame_descrs(), pc);
  return frame == NULL || frame_return_to_C(frame) ? NULL : frame;
}

void ta_host_pop(struct ta_stack *stack, frame_descr *frame) {
  stack->top += frame_size(frame);
  stack->pc = stack->top <= stack->end ? (uintptr_t)Saved_return_address(stack->top) : 0;
}

int ta_host_line(const struct caml_loc_info *place) {
  return place->loc_start_lnum;
}

value ta_host_weak_list(size_t index) {
  return index == 0 ? Caml_state->ephe_info->live : Caml_state->ephe_info->todo;
}

bool ta_host_is_unmarked(value v) {
  return !Is_young(v) && Tag_val(v) != Infix_tag && is_unmarked(v);
}

/* What one cycle leaves unmarked is freed only in the next. */
uint64_t ta_host_marking_cycle(void) {
  return caml_major_cycles_completed + 1;
}

uint64_t ta_host_young_words(void) {
  return Caml_state_opt == NULL ? 0 : Caml_state->minor_heap_wsz;
}

const value *ta_host_young_end(void) {
  return Caml_state->young_end;
}

/* The pools and the minor heaps are mapped. Only large blocks come from malloc. */
bool ta_host_is_heap_malloc(uintptr_t from, size_t bytes) {
  enum { ALLOCATOR_CODE_BYTES = 1536 };
  return bytes > Bsize_wsize(SIZECLASS_MAX) &&
         (from - (uintptr_t)caml_shared_try_alloc < ALLOCATOR_CODE_BYTES ||
          ta_tree_is_heap_malloc(from));
}
