/* A domain cannot stop the world while an earlier stop is still ending, and the runtime tries again
 * at once. If the threads outnumber the processors, the one that it waits for may not be running,
 * and the spinner then burns its whole time slice. So it yields after each attempt that fails. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_WAITING_H
#define TREEALLOC_INTEGRATION_OCAML5_WAITING_H

#include "integration/ocaml5/releases/differences.h"

#include <sched.h>

typedef void ta_stop_handler(caml_domain_state *, void *, int, caml_domain_state **);
typedef int ta_spin_work(caml_domain_state *, void *);

static inline int ta_yield_unless(int stopped) {
  if (stopped == 0)
    sched_yield();
  return stopped;
}

#endif
