/* Preloaded into every process of OCaml's test suite. As an OCaml process ends, it adds a line to
 * the file that WITNESS_LOG names: the runtime that served its heap, and the program's name. */
#include "alloc/heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *find(const char *name) {
  return dlsym(RTLD_DEFAULT, name);
}

/* A symbol proves only the link. The runtime's count of free words has to be the tree's too. */
static const char *runtime_name(const size_t *free_words) {
  const struct ta_heap *(*const tree)(void) = find("treealloc_tree");
  if (tree == NULL || tree() == NULL || tree()->free_words != *free_words)
    return "stock";
  return find("__start_treealloc_checker") != NULL ? "_tree_check" : "_tree";
}

__attribute__((destructor)) static void testify(void) {
  const char *const log = getenv("WITNESS_LOG");
  char *const *const heap = find("caml_heap_start");
  const size_t *const free_words = find("caml_fl_cur_wsz");
  if (log == NULL || heap == NULL || *heap == NULL || free_words == NULL)
    return;
  const int file = open(log, O_WRONLY | O_APPEND | O_CREAT, 0600);
  dprintf(file, "%s %s\n", runtime_name(free_words), program_invocation_short_name);
  close(file);
}
