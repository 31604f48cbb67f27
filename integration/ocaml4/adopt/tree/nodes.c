#include "integration/ocaml4/adopt/tree/nodes.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

/* Nodes are cut from batches of 256 KiB. One batch indexes about 40 MiB of heap. */
enum { NODES_PER_BATCH = ((1 << 18) - 2 * sizeof(size_t)) / sizeof(struct ta_node) };

static struct batch {
  struct batch *older;
  size_t used;
  struct ta_node nodes[NODES_PER_BATCH];
} * newest;

static void *allocate(size_t count, size_t bytes) {
  (void)count, (void)bytes; /* always one node */
  if (newest == NULL || newest->used == NODES_PER_BATCH) {
    const int saved_errno = errno;
    struct batch *const batch =
        mmap(NULL, sizeof *batch, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved_errno;
    if (batch == MAP_FAILED)
      return NULL;
    batch->older = newest;
    newest = batch;
  }
  return &newest->nodes[newest->used++];
}

static void keep(void *node) {
  (void)node;
}

const struct ta_node_source ta_nodes_source = {allocate, keep};

static void free_newest(void) {
  struct batch *const batch = newest;
  newest = batch->older;
  munmap(batch, sizeof *batch);
}

void ta_nodes_free_all(void) {
  while (newest != NULL)
    free_newest();
}

void ta_nodes_recycle(void) {
  if (newest == NULL)
    return;
  while (newest->older != NULL)
    free_newest();
  memset(newest->nodes, 0, newest->used * sizeof *newest->nodes);
  newest->used = 0;
}
