/* The checker's hold on a runtime, as far as OCaml 4 and 5 have it in common.
 *
 *   young/   red zones and history for young blocks allocated from C; the moving minor heap
 *   stubs/   the C interface: its rules, the write barrier, the runtime lock, --stress
 *   old.c    what is asked of a major block, whichever heap it is in
 *
 * Each family's check/ folder has the rest: its major heap, the way into its collections, and what
 * host.h and old.h ask of it. The build puts that family's check/view.h on the include path.
 *
 * All of it runs under a domain's lock, but for the handler of SIGSEGV. So each piece of state is
 * one of: a thread's, a domain's (ta_domain_part), guarded by a mutex, atomic, or used only while
 * no other domain runs.
 */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_CHECKER_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_CHECKER_H

#include "alloc/options/options.h"
#include "checker/finding.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "checker/patterns.h"
#include "integration/common/family.h"

#include <stdatomic.h>

/* The runtime's own function that we have taken the name of: see the files `redirects`. */
#define REAL(name) treealloc_real_##name
#define DECLARE_REAL(name) extern TA_SHARED __typeof__(name) REAL(name)

/* A call to one of the runtime's functions. */
struct ta_entry {
  const char *name;
  uintptr_t caller; /* within the call instruction */
  const void
      *frame; /* where the caller's frame ends, or NULL if its local roots are not to judge */
};

/* Within a function, the address of the call to it, and that call. */
#define TA_CALL_SITE() ((uintptr_t)__builtin_return_address(0) - 1)
#define TA_ENTRY_NAMED(name) ((struct ta_entry){name, TA_CALL_SITE(), __builtin_dwarf_cfa()})
#define TA_ENTRY() TA_ENTRY_NAMED(__func__)

struct ta_checker {
  struct ta_options options;
  bool shut_down;      /* caml_shutdown is sweeping, or has swept, live blocks too */
  atomic_uint forcing; /* how many collections for --stress are under way */
  /* The last stale value that a native stub seemed to return, and that stub. */
  atomic_uintptr_t stale_result, stale_result_of;
};

/* What the collector is doing on this thread. */
struct ta_collector {
  unsigned depth;      /* how many collections are under way, one inside another */
  uintptr_t finaliser; /* the finaliser of a custom block that it is running, or 0 */
  ta_stack stack;      /* of the latest collection */
};

extern struct ta_checker ta_checker;
extern _Thread_local struct ta_collector ta_collector;

/* This domain's entry of `parts`, which starts as `bytes` of zeros. */
static inline void *ta_domain_part(void *parts[TA_MOST_DOMAINS], size_t bytes) {
  void **part = &parts[ta_domain_index()];
  return *part != NULL ? *part : (*part = ta_pages(bytes));
}

/* For when the runtime starts, on its first thread. */
void ta_checker_start(void);

/* Reports a finding and exits, unless the user has suppressed it. Fills in the phase, the block at
 * `address` and, where it is empty, the trace. */
__attribute__((cold, format(printf, 2, 3))) void ta_found(struct ta_finding finding,
                                                          const char *format, ...);

/* A finding that blames the innermost C function, or `otherwise` if a tail call has left none. */
struct ta_finding ta_caught_in_the_act(enum ta_fault fault, uintptr_t otherwise);

/* The story of the young or old block at `address`. */
struct ta_story ta_story_of(const void *address);

/* collector.c. The collector alone may read free headers and red zones, so Valgrind is muted
 * between the first two. They nest, and the outermost makes the checks that are due. */

void ta_collector_enter(struct ta_entry entry);
void ta_collector_leave(void);

/* Notes in the history that a collection is starting. */
void ta_collection_note(const char *kind, uint64_t number);

/* Runs the finaliser of a dead block, if it has one, as the program's code. */
void ta_run_finaliser(ta_word *block);

/* Whether check_every asks for a full check after this collection. */
bool ta_full_check_is_due(void);

/* access.c */

/* Reports any error that Valgrind has logged. Comes before whatever changes the history. */
void ta_access_poll(void);

/* Whether a word that is stored or returned as a value points to where a block no longer is. */
bool ta_is_stale(ta_word word);

/* Reports such a word. `how` finishes a sentence about it. */
void ta_report_stale(ta_word word, uintptr_t culprit, const char *how);

/* Makes sure that our handler of SIGSEGV is in front of the runtime's, which is installed later. */
void ta_access_trap(void);

#endif
