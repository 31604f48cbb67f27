#include "integration/ocaml5/timer/tree.h"

#include "integration/ocaml5/timer/figures.h"
#include "integration/ocaml5/timer/internals.h"
#include "integration/ocaml5/view.h"
#include "timer/system.h"
#include "timer/walk.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static const struct ta_view *view;
static uintptr_t guest_allocator; /* 0 also for a tree that is older than its annex */

/* No hook runs while all other domains stand still, so each domain walks its own heap. They take
 * turns: the first decides whether there is a walk, and the last adds the orphans and ends it. */
static struct {
  pthread_mutex_t lock;
  uint64_t cycles; /* those that will have ended with the one for which the turns are taken */
  int taken;
  bool is_walking;
  uint64_t free_words;
} turns = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The loader opens the module of `treealloc run` before ours, from the same folder. Its symbols are
 * not in the global scope. */
static const void *find_symbol(const char *name) {
  const void *const linked = dlsym(RTLD_DEFAULT, name);
  if (linked != NULL)
    return linked;
  char path[PATH_MAX];
  Dl_info self;
  const char *const slash = dladdr(&view, &self) != 0 ? strrchr(self.dli_fname, '/') : NULL;
  if (slash == NULL || snprintf(path, sizeof path, "%.*s/tree.so", (int)(slash - self.dli_fname),
                                self.dli_fname) >= (int)sizeof path)
    return NULL;
  void *const module = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
  return module != NULL ? dlsym(module, name) : NULL;
}

void ta_tree_find(const char *folder, void (*on_search)(bool begins)) {
  view = find_symbol("treealloc_view");
  if (view == NULL)
    return;
  guest_allocator = (uintptr_t)find_symbol("treealloc_allocate_guest");
  view->watch_sweeping(on_search);
  ta_walk_prepare(folder, (struct ta_header_layout){TA_WOSIZE_SHIFT, TA_COLOUR_MASK | TA_TAG_MASK,
                                                    TA_UNMARKABLE});
}

bool ta_tree_is_in_use(void) {
  return view != NULL && view->is_in_use();
}

bool ta_tree_is_heap_malloc(uintptr_t from) {
  enum { MOST_CODE_BYTES = 64 }; /* up to the return from its one call */
  return from - guest_allocator < MOST_CODE_BYTES;
}

static struct ta_heap_outline outline(uint64_t cycles) {
  return (struct ta_heap_outline){ta_figures_heap_words(), ta_figures_free_words(), cycles};
}

static void end_walk(void) {
  turns.free_words += view->visit_orphans(ta_walk_add);
  ta_walk_end(turns.free_words, ta_clock_ns(CLOCK_MONOTONIC));
}

bool ta_tree_survey_if_due(void) {
  if (!ta_tree_is_in_use())
    return false;
  const uint64_t cycles = caml_major_cycles_completed + 1;
  pthread_mutex_lock(&turns.lock);
  if (turns.cycles != cycles) {
    turns.cycles = cycles;
    turns.taken = 0;
    turns.free_words = 0;
    turns.is_walking = ta_walk_begin_if_due(outline(cycles));
  }
  const bool is_walking = turns.is_walking;
  if (is_walking) {
    turns.free_words += view->visit(Caml_state->shared_heap, ta_walk_add);
    if (++turns.taken == caml_global_barrier_num_participating())
      end_walk();
  }
  pthread_mutex_unlock(&turns.lock);
  return is_walking;
}

/* The heaps of domains that are still running cannot be walked, so then the last survey stays. */
void ta_tree_survey_at_exit(void) {
  if (!ta_tree_is_in_use() || !caml_domain_alone() || pthread_mutex_trylock(&turns.lock) != 0)
    return;
  if (ta_walk_begin_at_exit(outline(caml_major_cycles_completed))) {
    turns.free_words = view->visit(Caml_state->shared_heap, ta_walk_add);
    end_walk();
  }
  pthread_mutex_unlock(&turns.lock);
}

void ta_tree_forget(void) {
  ta_walk_forget();
}
