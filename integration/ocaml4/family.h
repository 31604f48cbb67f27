/* OCaml 4 as the shared code sees it: a runtime with a single domain.
 * integration/common/family.h states the contract of each name. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_FAMILY_H
#define TREEALLOC_INTEGRATION_OCAML4_FAMILY_H

#include "integration/ocaml4/backend.h"

enum { TA_MOST_DOMAINS = 1 };

#define TA_INTERPRETER_NAME "caml_interprete"

#define TA_CONST
#define TA_VOLATILE

static inline size_t ta_domain_index(void) {
  return 0;
}

static inline bool ta_domain_is_alone(void) {
  return true;
}

/* OCaml 4 has no backup threads. */
static inline bool ta_is_stand_in(void) {
  return false;
}

/* Caml_state is a global variable here, so it does not tell which thread holds the lock. */
static inline bool ta_has_runtime(bool seen) {
  return seen;
}

static inline caml_domain_state *ta_domain_state(void) {
  return Caml_state;
}

static inline void ta_keep_domain_state(void) {
}

static inline char *ta_ocaml_top(void) {
  return Caml_state->bottom_of_stack;
}

static inline uintptr_t ta_ocaml_return_address(void) {
  return Caml_state->last_return_address;
}

static inline uintptr_t ta_c_stack_base(void) {
  return (uintptr_t)Caml_state->bottom_of_stack;
}

static inline uintptr_t ta_ocaml_position(void) {
  return ta_is_native() ? (uintptr_t)Caml_state->bottom_of_stack
                        : (uintptr_t)(Caml_state->stack_high - Caml_state->extern_sp);
}

struct ta_frames {
  uintnat return_address;
  char *top;
};

static inline struct ta_frames ta_frames_start(void) {
  return (struct ta_frames){ta_ocaml_return_address(), ta_ocaml_top()};
}

static inline uintptr_t ta_frames_step(struct ta_frames *frames) {
  const frame_descr *frame =
      frames->top == NULL ? NULL
                          : caml_next_frame_descriptor(&frames->return_address, &frames->top);
  return frame == NULL ? 0 : frame->retaddr;
}

static inline uint64_t ta_minor_collections(void) {
  return (uint64_t)Caml_state->stat_minor_collections;
}

static inline uint64_t ta_compactions(void) {
  return (uint64_t)Caml_state->stat_compactions;
}

static inline const struct caml_ref_table *ta_remembered_table(void) {
  return Caml_state->ref_table;
}

static inline const struct caml_custom_table *ta_custom_table(void) {
  return Caml_state->custom_table;
}

static inline void ta_remember(value *field) {
  add_to_ref_table(Caml_state->ref_table, field);
}

static inline const char *ta_colour_name(ta_word header) {
  static const char *const names[] = {"white", "grey", "blue", "black"};
  return names[ta_colour(header) >> 8];
}

#endif
