/* The table of the global roots that the program has registered: a hash table by address, with open
 * addressing. OCaml 5 lets any thread change a root, so the caller holds the table's lock, and only
 * for moments. Some stubs register a root on every call, so the common paths are inline. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_ROOT_TABLE_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_ROOT_TABLE_H

#include "checker/stacks.h"
#include "integration/common/family.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct ta_global_root {
  value *place; /* NULL in an empty slot */
  uintptr_t owner;
  bool generational;
  bool listed; /* the runtime has it in a list; a generational root only while it has a block */
  bool again;  /* it is a plain root, and `owner` found it registered already */
  /* If it is in a frame of the stub that registered it, 1 + that call's number. */
  uint64_t frame_of;
};

extern struct ta_root_table {
  struct ta_global_root *slots; /* NULL until the first root comes */
  size_t capacity, count;
  atomic_flag busy;
} ta_root_table;

/* The slow paths of the functions below. */
void ta_root_table_wait(void);
void ta_root_table_grow(void);

static inline void ta_root_table_lock(void) {
  if (atomic_flag_test_and_set_explicit(&ta_root_table.busy, memory_order_acquire))
    ta_root_table_wait();
}

static inline void ta_root_table_unlock(void) {
  atomic_flag_clear_explicit(&ta_root_table.busy, memory_order_release);
}

static inline size_t ta_root_table_home(const volatile value *place) {
  return ta_hash_step(0, (uintptr_t)place) & (ta_root_table.capacity - 1);
}

/* The slot of `place`, or the empty one where it would go. The table has slots. */
static inline struct ta_global_root *ta_root_table_slot(const volatile value *place) {
  struct ta_global_root *const slots = ta_root_table.slots;
  size_t slot = ta_root_table_home(place);
  while (slots[slot].place != NULL && slots[slot].place != place)
    slot = (slot + 1) & (ta_root_table.capacity - 1);
  return &slots[slot];
}

/* The same, after making room for one more root. A caller that fills the slot adds to `count`. */
static inline struct ta_global_root *ta_root_table_room_for(const volatile value *place) {
  if (2 * ta_root_table.count >= ta_root_table.capacity)
    ta_root_table_grow();
  return ta_root_table_slot(place);
}

/* Later entries of the same run move back, so that no search stops early at the gap. */
static inline void ta_root_table_erase(struct ta_global_root *root) {
  struct ta_global_root *const slots = ta_root_table.slots;
  const size_t mask = ta_root_table.capacity - 1;
  size_t gap = (size_t)(root - slots);
  for (size_t next = (gap + 1) & mask; slots[next].place != NULL; next = (next + 1) & mask) {
    if (((next - ta_root_table_home(slots[next].place)) & mask) < ((next - gap) & mask))
      continue;
    slots[gap] = slots[next];
    gap = next;
  }
  slots[gap] = (struct ta_global_root){0};
  ta_root_table.count--;
}

/* A copy of the entry, whose `place` is NULL if there is none. This takes the lock itself. */
struct ta_global_root ta_root_table_find(const volatile value *place);

#endif
