/* The file behind a ring of runtime events that the timer asks for.
 *
 * Left to itself, the runtime creates PID.events as a sparse file, maps it, and aborts if either
 * step fails. A full disk then kills the program with SIGBUS, and two processes that have the same
 * pid in different PID namespaces write to one ring and hang. So this module makes the file before
 * the runtime opens it, and says so if the runtime could not use it safely.
 *
 * The file is anonymous memory (a memfd), which needs no disk and no name. Only if the user has set
 * OCAML_RUNTIME_EVENTS_DIR is it a real file in that folder, where other tools will look for it. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_RING_FILE_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_RING_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* A read-only mapping of the whole file, which the caller unmaps. `start` is NULL for none. */
struct ta_ring_view {
  const void *start;
  size_t bytes;
};

/* Makes the file, before the runtime starts. `chosen_folder` is OCAML_RUNTIME_EVENTS_DIR, or NULL.
 * If the result is empty, the runtime must not be asked for a ring. */
struct ta_ring_view ta_ring_file_create(const char *chosen_folder);

/* The value of OCAML_RUNTIME_EVENTS_DIR that makes the runtime open that file. */
const char *ta_ring_file_folder(void);

/* After Unix.fork the runtime gives the child a ring of its own, so the child needs a new file.
 * Call the first before the fork: it returns false if the child could not have one. Then call the
 * second in the parent, and the third in the child. */
bool ta_ring_file_prepare_fork(void);
void ta_ring_file_after_fork(void);
struct ta_ring_view ta_ring_file_for_child(void);

/* Call last in every forked child, and say whether ta_ring_file_for_child has succeeded. If the
 * fork was made from C, the runtime does not know of it, and would go on writing to the parent's
 * ring. This puts an empty ring at the same address: the child's own file if it can, else private
 * memory. */
void ta_ring_file_leave_parent(bool has_own_file);

#endif
