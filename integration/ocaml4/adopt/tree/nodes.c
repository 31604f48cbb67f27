#include "integration/ocaml4/adopt/tree/nodes.h"

#include <errno.h>
#include <sys/mman.h>

/* Nodes are cut from slabs of 256 KiB. One slab indexes about 56 MiB of heap. */
enum { NODES_PER_SLAB = ((1 << 18) - 2 * sizeof(size_t)) / sizeof(struct ta_node) };

static struct slab {
  struct slab *older;
  size_t used;
  struct ta_node nodes[NODES_PER_SLAB];
} * newest;

static void *allocate(size_t count, size_t bytes) {
  (void)count, (void)bytes; /* always one node */
  if (newest == NULL || newest->used == NODES_PER_SLAB) {
    const int saved_errno = errno;
    struct slab *const slab =
        mmap(NULL, sizeof *slab, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved_errno;
    if (slab == MAP_FAILED)
      return NULL;
    slab->older = newest;
    newest = slab;
  }
  return &newest->nodes[newest->used++];
}

static void release(void *node) {
  (void)node;
}

const struct ta_node_source ta_nodes_source = {allocate, release};

void ta_nodes_free_all(void) {
  while (newest != NULL) {
    struct slab *const slab = newest;
    newest = slab->older;
    munmap(slab, sizeof *slab);
  }
}
