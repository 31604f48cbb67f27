#include "integration/ocaml5/checker/fibers.h"

#include "checker/memcheck.h"
#include "checker/memory.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct fiber {
  const void *memory;
  unsigned name; /* what Valgrind calls this stack */
};

static void *fibers; /* a tree of tsearch, ordered by `memory` */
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

/* Valgrind also expects to find a little memory accessible below the stack pointer. The runtime
 * keeps at least Stack_threshold bytes free there. */
void *treealloc_checker_move_frames(void *to, const void *from, size_t bytes) {
  ta_memcheck_undefine((char *)to - Stack_threshold, Stack_threshold + bytes);
  return memcpy(to, from, bytes);
}

/* fiber.o also frees memory that it did not get from us, which is not in the tree. */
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
