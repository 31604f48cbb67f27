/* OCaml 5 as the shared code sees it. integration/common/family.h states the contracts. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_FAMILY_H
#define TREEALLOC_INTEGRATION_OCAML5_FAMILY_H

#include "integration/ocaml5/runtime.h"

enum { TA_MOST_DOMAINS = Max_domains_max };

#define TA_INTERPRETER_NAME "caml_bytecode_interpreter"
#define TA_CONST const
#define TA_VOLATILE volatile

/* Caml_state is NULL in a thread that has released its domain's lock, so we keep a copy for
 * reports. */
extern _Thread_local caml_domain_state *ta_kept_domain_state;

static inline caml_domain_state *ta_domain_state(void) {
  return Caml_state_opt != NULL ? Caml_state : ta_kept_domain_state;
}

static inline void ta_keep_domain_state(void) {
  ta_kept_domain_state = ta_domain_state();
}

static inline size_t ta_domain_index(void) {
  return ta_domain_state() == NULL ? 0 : (size_t)ta_domain_state()->id;
}

static inline bool ta_domain_is_alone(void) {
  return caml_domain_alone() != 0;
}

static inline bool ta_is_stand_in(void) {
  return caml_bt_is_self() != 0;
}

static inline bool ta_has_runtime(bool seen) {
  (void)seen;
  return Caml_state_opt != NULL;
}

/* The innermost OCaml frame on a fiber's stack, or NULL if it has none. */
static inline char *ta_top_of_fiber(const struct stack_info *fiber) {
  return fiber == NULL || (value *)fiber->sp == Stack_high(fiber) ? NULL
                                                                  : First_frame((char *)fiber->sp);
}

static inline uintptr_t ta_c_stack_base(void) {
  return ta_is_native() && ta_domain_state() != NULL ? (uintptr_t)ta_domain_state()->c_stack : 0;
}

static inline char *ta_ocaml_top(void) {
  return ta_c_stack_base() == 0 ? NULL : ta_top_of_fiber(ta_domain_state()->current_stack);
}

static inline uintptr_t ta_ocaml_return_address(void) {
  const char *top = ta_ocaml_top();
  return top == NULL ? 0 : (uintptr_t)Saved_return_address(top);
}

/* The runtime moves a fiber's stack when it grows, so its address cannot identify a call. This
 * mixes what stays the same: the base of the C stack, the depth in the fiber, and the fiber's id.
 */
static inline uintptr_t ta_ocaml_position(void) {
  const struct stack_info *fiber = Caml_state->current_stack;
  const uintptr_t depth = (uintptr_t)(Stack_high(fiber) - (value *)fiber->sp);
  return ta_c_stack_base() + (depth << 4) + ((uintptr_t)fiber->id << 48);
}

struct ta_frames {
  uintnat return_address;
  char *top;
  struct stack_info *fiber;
};

static inline struct ta_frames ta_frames_start(void) {
  char *top = ta_ocaml_top();
  return (struct ta_frames){ta_ocaml_return_address(), top,
                            top == NULL ? NULL : ta_domain_state()->current_stack};
}

/* At the end of a fiber, the walk goes on in its parent, which is the fiber that handles its
 * effects. */
static inline uintptr_t ta_frames_step(struct ta_frames *frames) {
  while (frames->top != NULL) {
    const frame_descr *frame = caml_next_frame_descriptor(
        caml_get_frame_descrs(), &frames->return_address, &frames->top, frames->fiber);
    if (frame != NULL)
      return frame->retaddr;
    frames->fiber = Stack_parent(frames->fiber);
    frames->top = ta_top_of_fiber(frames->fiber);
    if (frames->top != NULL)
      frames->return_address = (uintnat)Saved_return_address(frames->top);
  }
  return 0;
}

static inline uint64_t ta_minor_collections(void) {
  return caml_minor_collections_count;
}

static inline uint64_t ta_compactions(void) {
  return caml_compactions_count;
}

static inline const struct caml_ref_table *ta_remembered_table(void) {
  return &Caml_state->minor_tables->major_ref;
}

static inline const struct caml_custom_table *ta_custom_table(void) {
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a collecting thread has its state
  return &Caml_state->minor_tables->custom;
}

static inline void ta_remember(value *field) {
  Ref_table_add(&Caml_state->minor_tables->major_ref, field);
}

static inline const char *ta_colour_name(ta_word header) {
  if (Has_status_hd(header, caml_global_heap_state.MARKED))
    return "marked";
  if (Has_status_hd(header, caml_global_heap_state.UNMARKED))
    return "unmarked";
  return Has_status_hd(header, NOT_MARKABLE) ? "not markable" : "garbage";
}

#endif
