/* All of the checker's requests to Valgrind's tool Memcheck. Without Valgrind, each costs one
 * predictable branch. */
#ifndef TREEALLOC_CHECKER_MEMCHECK_H
#define TREEALLOC_CHECKER_MEMCHECK_H

#include "alloc/block.h"

/* Marks a function that builds and reports a finding, to keep it out of line. Memcheck updates
 * its shadow of a whole stack frame on each entry and exit, and a struct ta_finding is large.
 * Inlined, it would slow down a caller that runs for every block. */
#define TA_COLD __attribute__((cold, noinline))

/* For a hot function whose callers pass constants that remove much of it. */
#define TA_INLINE inline __attribute__((always_inline))

enum ta_memcheck_mode {
  TA_MEMCHECK_OFF,
  /* Plain Valgrind writes the reports, so it is told of each block as a piece of a memory pool. */
  TA_MEMCHECK_REPORTS,
  /* Under `treealloc check` we read its log and write the reports from our own history. */
  TA_MEMCHECK_LOGS,
};

extern enum ta_memcheck_mode ta_memcheck_mode;

/* Sets ta_memcheck_mode. `logging` says that `treealloc check` started the program. */
void ta_memcheck_start(bool logging);

/* These make memory an error to access, valid to read, and valid only to write or copy. */
void ta_memcheck_forbid(const void *start, size_t bytes);
void ta_memcheck_define(const void *start, size_t bytes);
void ta_memcheck_undefine(const void *start, size_t bytes);

/* A major block comes into use, and all of it becomes defined, header included; or it goes out
 * of use. ta_memcheck_block_died does not forbid the memory. The caller does that for a whole
 * run of dead blocks at once, which is faster. */
void ta_memcheck_block_born(const ta_word *block, size_t words);
void ta_memcheck_block_died(const ta_word *block);

/* Between these two, this thread may touch anything: the collector reads free headers and red
 * zones. They nest. */
void ta_memcheck_mute(void);
void ta_memcheck_unmute(void);

/* For a call from the collector to the program's code, such as a finaliser. The first lifts all
 * muting, and the second restores it from the depth that the first returned. */
unsigned ta_memcheck_listen(void);
void ta_memcheck_restore(unsigned depth);

/* Tells Valgrind that this memory is used as a stack. Returns the name by which to remove it. */
unsigned ta_memcheck_add_stack(const void *start, size_t bytes);
void ta_memcheck_remove_stack(unsigned name);

/* True only if Valgrind knows that the byte must not be accessed; and, for the second, that it is
 * mapped all the same. */
bool ta_memcheck_is_forbidden(const void *address);
bool ta_memcheck_is_freed(const void *address);

/* True only if Valgrind knows that the word's lowest bit, which tells an integer from a pointer,
 * was never set. */
bool ta_memcheck_is_undefined(const void *word);

/* How many errors Valgrind has found in this process so far. */
unsigned ta_memcheck_error_count(void);

/* Calls `work`, under Valgrind on the real processor, which is some twenty times faster and lets it
 * touch forbidden memory. No other thread runs meanwhile, and what it writes stays as defined or as
 * forbidden as it was. It must not fault, wait, report or allocate, nor call libc or the runtime:
 * the dynamic linker, which may have to bind such a call, is set up for the simulated processor. */
void ta_memcheck_bypass(void (*work)(void *argument), void *argument);

/* Calls mprotect on whole pages. Under Valgrind the call is hidden from Memcheck, which would
 * otherwise forget which bytes of those pages are forbidden. Exits with a message if the system
 * refuses. */
void ta_protect(const void *start, size_t bytes, bool accessible);

size_t ta_page_bytes(void);

#endif
