/* OCaml 4 as the timer's shared code sees it. integration/common/timer/host.h has the contracts. */
#include "integration/common/timer/host.h"

#include "integration/ocaml4/timer/internals.h"

/* The size that marks the frame through which C has called OCaml. */
enum { CALLBACK_FRAME = 0xffff };

unsigned ta_host_domain(void) {
  return 0;
}

struct ta_stack ta_host_stack(void) {
  if (!ta_is_native())
    return (struct ta_stack){0, (const char *)Caml_state->extern_sp,
                             (const char *)Caml_state->stack_high};
  const char *const top = Caml_state->bottom_of_stack;
  return top == NULL
             ? (struct ta_stack){0}
             : (struct ta_stack){Caml_state->last_return_address, top, Caml_state->top_of_stack};
}

/* Caml_state describes the thread that last held the runtime's lock, and points into its C stack.
 */
bool ta_host_is_calling(const void *c_frame) {
  enum { MOST_C_STACK_BYTES = 1 << 18 };
  if (Caml_state == NULL || Caml_state->stat_heap_wsz == 0)
    return false;
  const void *const link = ta_is_native() ? (const void *)Caml_state->bottom_of_stack
                                          : (const void *)Caml_state->external_raise;
  return (uintptr_t)link - (uintptr_t)c_frame < MOST_C_STACK_BYTES;
}

frame_descr *ta_host_frame(uintptr_t pc) {
  for (uintnat slot = Hash_retaddr(pc);; slot = (slot + 1) & caml_frame_descriptors_mask) {
    frame_descr *const frame = caml_frame_descriptors[slot];
    if (frame == NULL || frame->retaddr == pc)
      return frame == NULL || frame->frame_size == CALLBACK_FRAME ? NULL : frame;
  }
}

void ta_host_pop(struct ta_stack *stack, frame_descr *frame) {
  char *top = (char *)stack->top;
  uintnat pc = frame->retaddr;
  caml_next_frame_descriptor(&pc, &top);
  *stack = (struct ta_stack){pc, top, stack->end};
}

int ta_host_line(const struct caml_loc_info *place) {
  return place->loc_lnum;
}

value ta_host_weak_list(size_t index) {
  return index == 0 ? caml_ephe_list_head : 0;
}

bool ta_host_is_unmarked(value v) {
  return !Is_young(v) && Is_in_heap(v) && Tag_val(v) != Infix_tag && Is_white_val(v);
}

uint64_t ta_host_marking_cycle(void) {
  return caml_gc_phase == Phase_mark || caml_gc_phase == Phase_clean
             ? (uint64_t)Caml_state->stat_major_collections + 1
             : 0;
}

uint64_t ta_host_young_words(void) {
  return Caml_state == NULL ? 0 : Caml_state->minor_heap_wsz;
}

const value *ta_host_young_end(void) {
  return Caml_state->young_alloc_end;
}

/* Both heaps are aligned to a page by one function. A compiler may have inlined that, so a chunk of
 * the major heap is also known by its size: whole pages, and its head. */
bool ta_host_is_heap_malloc(uintptr_t from, size_t bytes) {
  enum { ALIGNER_CODE_BYTES = 128 };
  return from - (uintptr_t)caml_stat_alloc_aligned_noexc < ALIGNER_CODE_BYTES ||
         (bytes >= Bsize_wsize(Heap_chunk_min) && bytes % Page_size == sizeof(heap_chunk_head));
}
