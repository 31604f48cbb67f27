/* OCaml 4's runtime as we see it: its headers, what they leave undeclared, and all that differs
 * between versions. */
#ifndef TREEALLOC_INTEGRATION_OCAML4_RUNTIME_H
#define TREEALLOC_INTEGRATION_OCAML4_RUNTIME_H

#include "alloc/block.h"

#define CAML_NAME_SPACE
#define CAML_INTERNALS
#pragma GCC visibility push(default)
#include <caml/address_class.h>
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/codefrag.h>
#include <caml/compact.h>
#include <caml/custom.h>
#include <caml/exec.h>
#include <caml/fail.h>
#include <caml/freelist.h>
#include <caml/gc.h>
#include <caml/globroots.h>
#include <caml/intext.h>
#include <caml/major_gc.h>
#include <caml/memory.h>
#include <caml/memprof.h>
#include <caml/minor_gc.h>
#include <caml/roots.h>
#include <caml/signals.h>
#include <caml/stack.h>
#include <caml/startup.h>
#include <caml/startup_aux.h>
#include <caml/version.h>

extern uintnat caml_allocation_policy;
extern uintnat caml_major_heap_increment;
extern uintnat caml_percent_free;
extern value caml_fl_merge;
void caml_shrink_heap(char *chunk);

/* Only the debug runtime has it. */
extern void (*caml_fl_p_check)(void) __attribute__((weak));
#pragma GCC visibility pop

#include "integration/common/symbols.h"

_Static_assert(OCAML_VERSION_MAJOR == 4 && OCAML_VERSION_MINOR >= 13, "needs OCaml 4.13 or 4.14");
_Static_assert(Make_header(5, Custom_tag, Caml_blue) ==
                   (5 << TA_WOSIZE_SHIFT) + TA_BLUE + TA_CUSTOM_TAG,
               "alloc/block.h has the runtime's header layout");
_Static_assert(PROFINFO_WIDTH == 0, "headers have no profiling bits");
_Static_assert(offsetof(struct custom_operations, finalize) ==
                   offsetof(struct ta_custom_operations, finalise),
               "alloc/block.h knows where a finaliser is");

#ifdef NO_NAKED_POINTERS
enum { TA_FORBIDS_NAKED_POINTERS = true };
#else
enum { TA_FORBIDS_NAKED_POINTERS = false };
#endif

/* Whether the marker fetches blocks ahead of their turn. */
enum { TA_MARKER_PREFETCHES = OCAML_VERSION_MINOR >= 14 };

/* Adds a chunk to the runtime's list before `*link`, or takes that one out, and keeps the totals.
 */
static inline void ta_chunk_list_insert(char **link, char *chunk) {
  Chunk_next(chunk) = *link;
  *link = chunk;
  Caml_state->stat_heap_chunks++;
  Caml_state->stat_heap_wsz += (intnat)Wsize_bsize(Chunk_size(chunk));
  if (Caml_state->stat_top_heap_wsz < Caml_state->stat_heap_wsz)
    Caml_state->stat_top_heap_wsz = Caml_state->stat_heap_wsz;
}

static inline void ta_chunk_list_remove(char **link) {
  Caml_state->stat_heap_chunks--;
  Caml_state->stat_heap_wsz -= (intnat)Wsize_bsize(Chunk_size(*link));
  *link = Chunk_next(*link);
}

/* The link that points to a chunk of the list. */
static inline char **ta_chunk_list_find(const char *chunk) {
  char **link = &caml_heap_start;
  while (*link != chunk)
    link = &Chunk_next(*link);
  return link;
}

static inline size_t ta_chunk_words(const char *chunk) {
  return Wsize_bsize(Chunk_size(chunk));
}

/* Writes the head of a chunk that takes up `bytes` of `memory`, and returns the chunk. */
static inline char *ta_chunk_format(void *memory, size_t bytes) {
  heap_chunk_head *head = memory;
  char *chunk = (char *)(head + 1);
  value *end = (value *)((char *)memory + bytes);
  /* The range that the marker has to scan again starts empty: it begins after it ends. */
  *head = (heap_chunk_head){
      .block = memory, .size = bytes - sizeof *head, .redarken_end = (value *)chunk};
#if OCAML_VERSION_MINOR >= 14
  head->redarken_first = (mark_entry){end, end};
#else
  head->redarken_start = end;
#endif
  return chunk;
}

#endif
