/* The memory below the depot: the kernel's calls, and the source of nodes. Any request to them can
 * be made to fail.
 *
 * The kernel grants only a window at the start of the first two arenas. The windows are mapped once
 * for all inputs, and ASan is told which parts of them the depot holds. */
#ifndef TREEALLOC_FUZZ_DOMAINS_SYSTEM_H
#define TREEALLOC_FUZZ_DOMAINS_SYSTEM_H

#include "fuzz/domains/pieces.h"

enum {
  SYSTEM_WINDOWS = 2,
  SYSTEM_WINDOW_SLABS = 256, /* 16 MiB */
  SYSTEM_SLABS = SYSTEM_WINDOWS * SYSTEM_WINDOW_SLABS,
  SYSTEM_WORDS = SYSTEM_SLABS * TA_SLAB_WORDS + PIECES_WORDS,
};

extern const struct ta_node_source system_source;

/* Begins an input, and returns the depot's base. */
uintptr_t system_start(void);

/* Fails unless everything has been given back. */
void system_stop(void);

enum system_request { SYSTEM_MAPPING, SYSTEM_NODE, SYSTEM_ADVICE, SYSTEM_REQUESTS };

/* Grants the next `granted` requests of one kind, and refuses `refused` after them. */
void system_refuse(enum system_request request, size_t granted, size_t refused);

/* For pieces.c. It counts a refusal unless it `has_room` and may have a node. */
bool system_grants_malloc(bool has_room);

/* The bits of `answers`, from the lowest and round again, say whether each page that is asked about
 * is resident. The real kernel's answers would depend on earlier inputs. */
void system_set_residency(uint8_t answers);

/* Lets a second pass, in which something else raises the process's peak RSS. */
void system_raise_peak(size_t bytes);

/* How many requests for memory have been refused. */
size_t system_refusals(void);

/* The words of the windows are numbered as if the windows were adjacent, with that of pieces.h
 * last. This fails for an address outside them. */
size_t system_word_number(const ta_word *address);

/* The start of the slab with a number below SYSTEM_SLABS. */
const ta_word *system_slab(size_t number);

bool system_is_mapped(size_t slab_number);

#endif
