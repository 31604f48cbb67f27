#include "timer/heap/roots.h"

#include "timer/heap/host.h"

static ta_root_list ranks[TA_RANKS];

void ta_roots_add(enum ta_rank rank, uintptr_t field, enum ta_root_kind kind, uintptr_t a,
                  uintptr_t b) {
  const uintptr_t block = ta_host_block(field);
  if (block != 0)
    TA_PUSH(ranks[rank], (struct ta_root){block, kind, a, b});
}

const ta_root_list *ta_roots_of(enum ta_rank rank) {
  return &ranks[rank];
}
