/* How large the runtime will make its ring of events. The timer needs to know before the runtime
 * has read its settings, so this module reads OCAMLRUNPARAM in the same way. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_RING_SIZE_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_RING_SIZE_H

#include <stddef.h>
#include <stdint.h>

/* The size of the ring's file. Returns 0 if the runtime would abort or hang on a ring with these
 * settings, or if the ring would take too much of `address_space_bytes`, the process's limit. */
size_t ta_ring_size_bytes(uint64_t address_space_bytes);

#endif
