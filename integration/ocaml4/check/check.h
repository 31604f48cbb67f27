/* The checker on OCaml 4. It wraps a runtime that already has its allocator, tree or stock.
 *
 *   major/   red zones, history and quarantine for the major heap; the full check
 *   young/   the same for young blocks allocated from C; the moving minor heap
 *   stubs/   the C interface: its rules, the write barrier, the runtime lock, --stress
 *
 * All of it runs under the runtime lock, but for the handler of SIGSEGV.
 */
#ifndef TREEALLOC_INTEGRATION_OCAML4_CHECK_H
#define TREEALLOC_INTEGRATION_OCAML4_CHECK_H

#include "checker/finding.h"
#include "checker/memcheck.h"
#include "checker/patterns.h"
#include "integration/ocaml4/backend.h"
#include "integration/options/options.h"

/* The runtime's own function that we have taken the name of: see the file `redirects`. */
#define REAL(name) treealloc_real_##name
#define DECLARE_REAL(name) extern TA_SHARED __typeof__(name) REAL(name)

/* Within a function, the address of the call to it. */
#define TA_CALL_SITE() ((uintptr_t)__builtin_return_address(0) - 1)

/* The same, and it notes where the caller's frame ends, for ta_calls_check_roots. */
#define TA_CALLER() (ta_caller_frame = __builtin_dwarf_cfa(), TA_CALL_SITE())

struct ta_check {
  struct ta_options options;
  unsigned collecting;   /* how many collections are under way, one inside another */
  bool forcing;          /* the collection under way is for --stress */
  bool shut_down;        /* caml_shutdown is sweeping, or has swept, live blocks too */
  uintptr_t finaliser;   /* the custom finaliser that the sweeper is running, or 0 */
  bool finalising_young; /* a minor collection is running custom finalisers */
  struct ta_stale_result {
    ta_word word;
    uintptr_t function;
  } stale_result;         /* the last that a native stub seemed to return */
  ta_stack collection_at; /* the stack of the latest collection */
};

extern struct ta_check ta_check;
extern _Thread_local const void *ta_caller_frame;

/* Reports a finding and exits, unless the user has suppressed it. Fills in the phase, the block at
 * `address` and, where it is empty, the trace. */
__attribute__((cold, format(printf, 2, 3))) void ta_found(struct ta_finding finding,
                                                          const char *format, ...);

/* The story of the young or old block at `address`. */
struct ta_story ta_story_of(const void *address);

/* Notes in the history that a collection is starting. */
void ta_collection_note(const char *kind, uint64_t number);

/* Reports any error that Valgrind has logged. Comes before whatever changes the history. */
void ta_access_poll(void);

/* Whether a word that is stored or returned as a value points to where a block no longer is. */
bool ta_is_stale(ta_word word);

/* Reports such a word. `how` finishes a sentence about it. */
void ta_report_stale(ta_word word, uintptr_t culprit, const char *how);

/* Makes sure that our handler of SIGSEGV is in front of the runtime's, which is installed later. */
void ta_access_trap(void);

#endif
