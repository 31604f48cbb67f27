/* The one header through which the code in integration/common/ sees OCaml's runtime.
 *
 * A family is the releases that share a runtime's design: OCaml 4 or OCaml 5. Each has a family.h
 * that includes the runtime's headers and defines the same set of names. This file picks the one
 * for the OCaml that the build is configured for. */
#ifndef TREEALLOC_INTEGRATION_COMMON_FAMILY_H
#define TREEALLOC_INTEGRATION_COMMON_FAMILY_H

#include <caml/version.h>

#if OCAML_VERSION_MAJOR == 4
#include "integration/ocaml4/family.h"
#else
#include "integration/ocaml5/family.h"
#endif

/* The rest of this file is the contract that each family.h keeps. It also defines these names:
 *
 *   TA_MOST_DOMAINS            the most domains that can exist at once
 *   TA_FORBIDS_NAKED_POINTERS  whether a value may point only to a block with a valid header
 *   TA_INTERPRETER_NAME        the name of the bytecode interpreter's function, as a string
 *   TA_CONST, TA_VOLATILE      `const` and `volatile` where only OCaml 5's prototypes have them
 *   struct ta_frames           a position in a walk over native OCaml frames. Its `top` is the low
 *                              end of the next frame, or NULL if there is none, and its
 *                              `return_address` points into that frame's code. */

/* Domains and the runtime lock. */

/* The number of this thread's domain, below TA_MOST_DOMAINS. */
static inline size_t ta_domain_index(void);

/* Whether no other domain is running. */
static inline bool ta_domain_is_alone(void);

/* Whether this is a backup thread. OCaml 5 has one for each domain, which takes part in collections
 * while the domain's own threads are in blocking sections. It runs no stub and no OCaml code, so
 * there are no local roots or OCaml frames of its own to look at. */
static inline bool ta_is_stand_in(void);

/* Whether this thread holds its domain's lock. `seen` is the checker's own belief, from the hooks
 * of blocking sections. It is the answer where the runtime cannot tell. */
static inline bool ta_has_runtime(bool seen);

/* Caml_state. OCaml 5 clears that in a thread that releases the lock, and this then gives what
 * ta_keep_domain_state saved, or NULL. */
static inline caml_domain_state *ta_domain_state(void);

/* Saves Caml_state for ta_domain_state. Call it just before the thread releases the lock. */
static inline void ta_keep_domain_state(void);

/* The OCaml stack of this thread, while it runs C code. */

/* The low end of the innermost frame of native OCaml code, or NULL if there is none. */
static inline char *ta_ocaml_top(void);

/* The return address into that frame's code. */
static inline uintptr_t ta_ocaml_return_address(void);

/* In native code, the address on the C stack below which lie the frames of the C code that OCaml
 * has called. */
static inline uintptr_t ta_c_stack_base(void);

/* A number that identifies the current call from OCaml to C. It stays the same throughout that
 * call, and differs in any call that is nested in it through a callback. */
static inline uintptr_t ta_ocaml_position(void);

/* Starts a walk at the innermost frame of native OCaml code. */
static inline struct ta_frames ta_frames_start(void);

/* Steps over one OCaml frame, and over the C frames of any callback before it. Returns the return
 * address into that frame's code, or 0 at the end of the stack. */
static inline uintptr_t ta_frames_step(struct ta_frames *frames);

/* The collector. */

/* How many minor collections, and how many compactions, there have been. */
static inline uint64_t ta_minor_collections(void);
static inline uint64_t ta_compactions(void);

/* This domain's remembered set: the fields of old blocks that point to young ones. */
static inline const struct caml_ref_table *ta_remembered_table(void);

/* Adds a field to that set. */
static inline void ta_remember(value *field);

/* This domain's list of the young custom blocks that may need finalising. */
static inline const struct caml_custom_table *ta_custom_table(void);

/* The colour of a header, in the runtime's words, for a report. */
static inline const char *ta_colour_name(ta_word header);

#endif
