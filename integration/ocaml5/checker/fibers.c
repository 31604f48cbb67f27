/* Fibers' stacks come from malloc and lie close together, so Valgrind would take a switch between
 * two for a large frame, and forbid the memory between them. Each is registered as a stack. */
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "integration/common/family.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

TA_SHARED void *treealloc_checker_allocate_fiber(asize_t bytes);
TA_SHARED void treealloc_checker_free_fiber(void *memory);

struct fiber {
  const void *memory;
  unsigned name; /* Valgrind's */
};

static void *fibers;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static int compare(const void *left, const void *right) {
  const void *one = ((const struct fiber *)left)->memory;
  const void *other = ((const struct fiber *)right)->memory;
  return (one > other) - (one < other);
}

void *treealloc_checker_allocate_fiber(asize_t bytes) {
  void *memory = caml_stat_alloc_noexc(bytes);
  if (memory == NULL || ta_memcheck_mode == TA_MEMCHECK_OFF)
    return memory;
  struct fiber *fiber = malloc(sizeof *fiber);
  if (fiber == NULL)
    ta_out_of_memory();
  *fiber = (struct fiber){memory, ta_memcheck_add_stack(memory, bytes)};
  pthread_mutex_lock(&mutex);
  if (tsearch(fiber, &fibers, compare) == NULL)
    ta_out_of_memory();
  pthread_mutex_unlock(&mutex);
  return memory;
}

/* The runtime frees other memory here too. */
void treealloc_checker_free_fiber(void *memory) {
  pthread_mutex_lock(&mutex);
  struct fiber *const *node = tfind(&(struct fiber){.memory = memory}, &fibers, compare);
  if (node != NULL) {
    struct fiber *fiber = *node;
    tdelete(fiber, &fibers, compare);
    ta_memcheck_remove_stack(fiber->name);
    free(fiber);
  }
  pthread_mutex_unlock(&mutex);
  caml_stat_free(memory);
}
