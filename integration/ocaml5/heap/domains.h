/* What `treealloc heap` keeps for each domain of OCaml 5. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_HEAP_DOMAINS_H
#define TREEALLOC_INTEGRATION_OCAML5_HEAP_DOMAINS_H

#include "integration/common/heap/young.h"

#pragma GCC visibility push(default)
/* The executable defines this variable, so the module can use the fastest model of access. */
extern _Thread_local caml_domain_state *caml_state __attribute__((tls_model("initial-exec")));
#pragma weak caml_find_frame_descr
#pragma GCC visibility pop

struct ta_heap_domain {
  _Alignas(64) struct ta_young young;
  _Atomic(caml_domain_state *) state; /* NULL unless the domain is running */
  backtrace_slot *frames;             /* the buffer of ta_host_stack */
  size_t frame_capacity;
};

/* By the domain's number. None from `ta_heap_domain_end` on has been used. */
extern struct ta_heap_domain ta_heap_domains[TA_MOST_DOMAINS];
extern atomic_int ta_heap_domain_end;

/* The domains that have stopped for the snapshot that is being taken; none if they were not asked.
 */
extern struct ta_stopped {
  caml_domain_state **states;
  int count;
} ta_heap_stopped;

extern bool ta_heap_is_copy;

/* Drops the old samples if our hook for roots has not been called since the last compaction. The
 * program has then replaced that hook, and their blocks have moved unseen. */
void ta_heap_check_compactions(void);

#endif
