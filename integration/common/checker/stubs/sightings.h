/* Which values each watched call of a stub has had in its hands. When a stale value turns up long
 * afterwards, blame.h looks here for the stub that kept it. The latest 16,384 calls are
 * remembered, from all threads. Finalisers count as stubs. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_SIGHTINGS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_SIGHTINGS_H

#include "alloc/block.h"
#include "integration/common/arch/flow.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TA_SIGHTINGS_PER_CALL = 24 };

struct ta_sighting {
  uint8_t place, number; /* as in struct ta_source */
  uint8_t depth;         /* how many fields lead from there to the word */
  uint8_t tag;
  bool owned;  /* the word is no value, but the C pointer that a custom block starts with */
  bool rooted; /* a global root held the word as the call ended */
};

struct ta_sightings {
  uint64_t name;
  uintptr_t function, caller;
  uint32_t collection; /* the latest as the call started, by its name in the history */
  uint32_t count;
  bool is_finaliser;
  ta_word words[TA_SIGHTINGS_PER_CALL];
  struct ta_sighting of[TA_SIGHTINGS_PER_CALL];
};

/* Starts a call's entry with the blocks that are its arguments, or are near them. The arguments may
 * hold any bits. Returns the entry's name, which is never 0. The caller mutes Valgrind. */
uint64_t ta_sightings_start(uintptr_t function, uintptr_t caller, const ta_word *arguments,
                            size_t count);

/* These add a word that the call has come by otherwise, perhaps `through_pointer`, and note that a
 * global root holds one. They do nothing if the name is 0 or forgotten. */
void ta_sightings_add(uint64_t name, ta_word word, bool through_pointer);
void ta_sightings_root(uint64_t name, ta_word word);

/* Whether ta_sightings_add can still add to that entry. */
bool ta_sightings_have_room(uint64_t name);

/* The entry with this name, or NULL if that is 0 or forgotten. */
const struct ta_sightings *ta_sightings_named(uint64_t name);

/* The entry of the call that started `age` calls ago, from 1; or NULL if it is forgotten. */
const struct ta_sightings *ta_sightings_of_age(uint64_t age);

#endif
