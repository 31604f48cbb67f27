/* A stand-in for malloc, from which annexes get their guests. It cuts *pieces* out of one window,
 * and leaves no gap between them, so that a purge beyond a guest would hit the next. */
#ifndef TREEALLOC_FUZZ_DOMAINS_PIECES_H
#define TREEALLOC_FUZZ_DOMAINS_PIECES_H

#include "alloc/domains/annex.h"

enum { PIECES_WORDS = (16 << 20) / sizeof(ta_word) };

extern const struct ta_guest_source pieces_source;

/* The window's start. It is mapped once for all inputs. */
ta_word *pieces_window(void);

/* How many pieces have been allocated and not freed. */
size_t pieces_count(void);

/* The size of the piece that starts at `memory`, or 0 if none does. */
size_t pieces_bytes_at(const void *memory);

/* Fails unless a range lies in one piece, whose block is of the colour `dead`. */
void pieces_check_purge(const void *start, size_t bytes, enum ta_colour dead);

#endif
