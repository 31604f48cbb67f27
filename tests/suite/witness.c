/* Preloaded into every process of OCaml's test suite. As an OCaml process ends, it adds a line to
 * the file that WITNESS_LOG names: the runtime that served its heap, and the program's name. */
#include "alloc/domains/world.h"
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

/* A symbol proves only the link. On OCaml 4, the runtime's count of free words has to be the tree's
 * too. On OCaml 5, the runtime must have asked the tree for a heap. */
static bool tree_has_served(void) {
  const size_t *const free_words = find("caml_fl_cur_wsz");
  const struct ta_heap *(*const tree)(void) = find("treealloc_tree");
  const struct ta_world *(*const world)(void) = find("treealloc_world");
  if (free_words != NULL)
    return tree != NULL && tree() != NULL && tree()->free_words == *free_words;
  return world != NULL && world() != NULL && world()->depot.base != 0;
}

static const char *runtime_name(void) {
  if (!tree_has_served())
    return "stock";
  return find("__start_treealloc_checker") != NULL ? "_tree_check" : "_tree";
}

static bool is_set(const char *name) {
  char *const *const variable = find(name);
  return variable != NULL && *variable != NULL;
}

__attribute__((destructor)) static void testify(void) {
  const char *const log = getenv("WITNESS_LOG");
  if (log == NULL || !(is_set("caml_heap_start") || is_set("caml_minor_heaps_start")))
    return;
  const int file = open(log, O_WRONLY | O_APPEND | O_CREAT, 0600);
  dprintf(file, "%s %s\n", runtime_name(), program_invocation_short_name);
  close(file);
}
