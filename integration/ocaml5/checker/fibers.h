/* Tells Valgrind where the stacks of OCaml's fibers are.
 *
 * They come from malloc and lie close together. Left to itself, Valgrind would take a switch from
 * one to another for a large frame being pushed or popped, and would forbid the memory between the
 * two. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_CHECKER_FIBERS_H
#define TREEALLOC_INTEGRATION_OCAML5_CHECKER_FIBERS_H

#include "integration/common/family.h"

/* fiber.o calls these in place of caml_stat_alloc_noexc and caml_stat_free, on any domain. */
TA_SHARED void *treealloc_checker_allocate_fiber(asize_t bytes);
TA_SHARED void treealloc_checker_free_fiber(void *memory);

/* In place of memcpy, with which fiber.o moves the frames of a fiber that has grown to a larger
 * stack. That stack may have served another fiber, and Valgrind still forbids the part that the
 * other had popped. */
TA_SHARED void *treealloc_checker_move_frames(void *to, const void *from, size_t bytes);

#endif
