/* The checker's state for the whole process, and its start. Read this header first.
 *
 * This folder holds the part of the checker's adapter that OCaml 4 and OCaml 5 share:
 *
 *   stubs/    checks C stubs: their calls, the write barrier, local roots, the runtime lock
 *   young/    guards the minor heap, and the young blocks that C code allocates
 *   the rest  guards major blocks, follows collections, and turns a fault into a report
 *
 * Each family's checker/ folder wraps that runtime's major heap and collections, and defines what
 * host.h and host_major.h declare. wrap.h says how we get control from the runtime.
 *
 * The adapter runs on threads that hold a domain's lock, except in its handler of SIGSEGV, and
 * several domains may run it at once. So each variable is thread-local, or has an entry for each
 * domain (domains.h), or is guarded by a mutex, or is atomic, or is used only while no other domain
 * runs. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_CHECKER_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_CHECKER_H

#include "alloc/options/options.h"

#include <stdatomic.h>
#include <stdbool.h>

struct ta_checker {
  struct ta_options options;
  /* caml_shutdown has begun. It frees live blocks too, so the heap can no longer be checked. */
  bool shut_down;
  atomic_uint forcing; /* how many collections forced by --stress are under way */
  /* The latest stale pointer that a native stub left in the result register, and that stub. It is
   * not reported at once, because a stub that returns an unboxed float leaves any bits there. If
   * the pointer is used later, the stub gets the blame. */
  atomic_uintptr_t stale_result, stale_result_of;
};

extern struct ta_checker ta_checker;

/* Installs the checker's hooks and its check at exit. The family calls it once, on the first
 * thread, as the runtime starts and before any OCaml code runs. */
void ta_checker_start(void);

#endif
