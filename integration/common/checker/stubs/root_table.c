#include "integration/common/checker/stubs/root_table.h"

#include "checker/memory.h"

#include <pthread.h>
#include <sched.h>

enum { LEAST_SLOTS = 256 };

struct ta_root_table ta_root_table = {.busy = ATOMIC_FLAG_INIT};

void ta_root_table_wait(void) {
  while (atomic_flag_test_and_set_explicit(&ta_root_table.busy, memory_order_acquire))
    sched_yield();
}

void ta_root_table_grow(void) {
  struct ta_global_root *const old = ta_root_table.slots;
  const size_t old_capacity = ta_root_table.capacity;
  if (old == NULL)
    pthread_atfork(ta_root_table_lock, ta_root_table_unlock, ta_root_table_unlock);
  ta_root_table.capacity = old == NULL ? LEAST_SLOTS : 2 * old_capacity;
  ta_root_table.slots = ta_pages(ta_root_table.capacity * sizeof *old);
  for (size_t i = 0; old != NULL && i < old_capacity; i++)
    if (old[i].place != NULL)
      *ta_root_table_slot(old[i].place) = old[i];
  ta_pages_free(old, old_capacity * sizeof *old);
}

struct ta_global_root ta_root_table_find(const volatile value *place) {
  ta_root_table_lock();
  const struct ta_global_root root =
      ta_root_table.slots == NULL ? (struct ta_global_root){0} : *ta_root_table_slot(place);
  ta_root_table_unlock();
  return root;
}
