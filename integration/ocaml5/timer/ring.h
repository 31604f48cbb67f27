/* The runtime's ring of events, read from inside the process. Each domain reads its own part in
 * every hook, so the reader keeps up however busy the machine is. The ring itself is never written
 * to, so the program and other tools can read it too. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_TIMER_RING_H
#define TREEALLOC_INTEGRATION_OCAML5_TIMER_RING_H

#include "integration/preload/module.h"

#include <stdbool.h>
#include <stdint.h>

/* Before the runtime starts: has it keep a ring, in our folder unless the user has chosen a place.
 * Returns false if the user has asked for the ring, or if there can be none. */
bool ta_ring_request(const struct ta_attachment *attachment);

/* Takes back a request whose folder cannot be used. */
void ta_ring_withdraw(void);

/* After a request that stands: gives the ring up before a fork whose child could not make one. */
void ta_ring_guard_forks(void);

/* For a forked child, to which the runtime is about to give a new ring. Returns whether that lies
 * outside `folder`. */
bool ta_ring_forget(const char *folder);

/* By Runtime_events.pause, of which the ring itself shows only the end. */
bool ta_ring_is_paused(void);

struct ta_ring_reading {
  const uint64_t *words;
  uint64_t mask, end;
  uint64_t lost_words; /* overwritten before they were read */
};

/* What the domain has written from `*cursor` on, which moves past lost words. Returns false if
 * there is no ring, or not of the format that we know. Keeps errno. */
bool ta_ring_read(unsigned domain, uint64_t *cursor, struct ta_ring_reading *reading);

#endif
