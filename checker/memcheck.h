/* All that we say to Valgrind. Outside it, each of these costs one predictable branch. */
#ifndef TREEALLOC_CHECKER_MEMCHECK_H
#define TREEALLOC_CHECKER_MEMCHECK_H

#include "alloc/block.h"

/* For a function that reports. Memcheck rewrites the shadow of a whole stack frame on each entry
 * and exit, so a finding must not lie in the frame of a function that runs for every block. */
#define TA_COLD __attribute__((cold, noinline))

enum ta_memcheck_mode {
  TA_MEMCHECK_OFF,
  /* Plain Valgrind writes the reports, so it is told of each block as a piece of a memory pool. */
  TA_MEMCHECK_REPORTS,
  /* Under `treealloc check` we read its log and write the reports from our own history. */
  TA_MEMCHECK_LOGS,
};

extern enum ta_memcheck_mode ta_memcheck_mode;

void ta_memcheck_start(bool logging);

void ta_memcheck_forbid(const void *start, size_t bytes);
void ta_memcheck_define(const void *start, size_t bytes);
void ta_memcheck_undefine(const void *start, size_t bytes);

/* A major block comes into use, defined, header and all, or goes out of use. ta_memcheck_block_died
 * only ends the record; the caller forbids the memory, a whole run at a time. */
void ta_memcheck_block_born(const ta_word *block, size_t words);
void ta_memcheck_block_died(const ta_word *block);

/* Between these two, this thread may touch anything: the collector reads free headers and red
 * zones. They nest. */
void ta_memcheck_mute(void);
void ta_memcheck_unmute(void);

/* Lifts all muting, for a call to the program's code, and returns what restores it. */
unsigned ta_memcheck_listen(void);
void ta_memcheck_restore(unsigned depth);

/* Tells of memory that is used as a stack. The result names it for its removal. */
unsigned ta_memcheck_add_stack(const void *start, size_t bytes);
void ta_memcheck_remove_stack(unsigned name);

/* True only if Valgrind knows that the byte must not be accessed, although it is mapped. */
bool ta_memcheck_is_freed(const void *address);

unsigned ta_memcheck_error_count(void);

/* Calls `work`, under Valgrind on the real processor, which is some twenty times faster and lets it
 * touch forbidden memory. No other thread runs meanwhile, and what it writes stays as defined or as
 * forbidden as it was. It must not fault, wait, report or allocate, nor call libc or the runtime:
 * the dynamic linker, which may have to bind such a call, is set up for the simulated processor. */
void ta_memcheck_bypass(void (*work)(void *argument), void *argument);

/* mprotect on whole pages, behind Valgrind's back: it would forget what is forbidden in them.
 * Exits with a message if the system refuses. */
void ta_protect(const void *start, size_t bytes, bool accessible);

size_t ta_page_bytes(void);

#endif
