/* The ring buffer of runtime events, in which OCaml 5 logs the start and the end of each phase of
 * the collector. This module has the runtime keep a ring, and reads it from inside the process.
 *
 * Each domain reads its own part in every hook, so the reader keeps up however busy the machine
 * is. The timer never writes to the ring, so the program and other tools can read it too. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_RING_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_RING_H

#include "integration/preload/module.h"

#include <stdbool.h>
#include <stdint.h>

/* Call before the runtime starts. Has it keep a ring, in this process and in its forked children,
 * unless the user has asked for one already, or there can be none. Returns whether that makes a
 * file in OCAML_RUNTIME_EVENTS_DIR, which the command must delete if the process is killed. */
bool ta_ring_request(const struct ta_attachment *attachment);

/* Call in a forked child, before the runtime gives it a new ring: lets go of the parent's. */
void ta_ring_forget(void);

/* Whether the program has called Runtime_events.pause, and has not resumed. */
bool ta_ring_is_paused(void);

/* A domain's part of the ring. Positions only grow: the word at one is `words[position & mask]`. */
struct ta_ring_reading {
  const uint64_t *words;
  uint64_t mask, end;
  uint64_t lost_words; /* overwritten before they were read */
};

/* Finds the words that `domain` has written from the position `*cursor` on, and moves `*cursor`
 * past any that are lost. Returns false if there is no ring, or it has another format. Keeps
 * errno. */
bool ta_ring_read(unsigned domain, uint64_t *cursor, struct ta_ring_reading *reading);

#endif
