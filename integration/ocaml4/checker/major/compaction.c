#include "integration/ocaml4/checker/major/compaction.h"

#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/outages.h"
#include "checker/patterns.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/trap.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/family.h"
#include "integration/ocaml4/backend.h"
#include "integration/ocaml4/checker/major/allocate.h"
#include "integration/ocaml4/checker/major/quarantine.h"
#include "integration/ocaml4/checker/major/sweep.h"

#include <string.h>

DECLARE_REAL(caml_fl_reset_and_switch_policy);

enum { MOST_LEFT = 256, MOST_LEFT_BYTES = 64 << 20 };

/* Marks a folded block. It goes in the top bits of the word that carries the block's size, which
 * no real size reaches. */
static const ta_word folded_mark = UINT64_C(0xf01ded) << 40;
static const ta_word size_mask = (UINT64_C(1) << 40) - 1;

/* The emptied chunks that are still protected, oldest first. */
static struct left_chunk {
  char *chunk;
  uintptr_t start; /* of the page that `chunk` is in */
  size_t bytes;
  intnat compaction;
} left[MOST_LEFT];
static size_t left_count, left_bytes, live_words;

bool ta_compaction_left(const void *address) {
  for (size_t i = 0; i < left_count; i++)
    if ((uintptr_t)address - left[i].start < left[i].bytes)
      return true;
  return false;
}

static void free_oldest(void) {
  ta_protect((void *)left[0].start, left[0].bytes, true);
  ta_memcheck_define(left[0].chunk, Chunk_size(left[0].chunk));
  treealloc_free_chunk(left[0].chunk);
  left_bytes -= left[0].bytes;
  memmove(left, left + 1, --left_count * sizeof *left);
}

void treealloc_checker_drop_chunk(char *chunk) {
  if (chunk == caml_heap_start)
    return;
  ta_chunk_list_remove(ta_chunk_list_find(chunk));
  treealloc_forget_chunk(chunk);
  while (left_count == MOST_LEFT || (left_count > 0 && left_bytes > MOST_LEFT_BYTES &&
                                     left[0].compaction != Caml_state->stat_compactions))
    free_oldest();
  const uintptr_t start = (uintptr_t)chunk & -ta_page_bytes();
  const size_t bytes = ((uintptr_t)chunk + Chunk_size(chunk) - start) & -ta_page_bytes();
  left[left_count++] = (struct left_chunk){chunk, start, bytes, Caml_state->stat_compactions};
  left_bytes += bytes;
  ta_memcheck_forbid(chunk, Chunk_size(chunk));
  ta_protect((void *)start, bytes, false);
}

static void fold(ta_word *block) {
  const enum ta_state_of_block state = ta_history_state(block);
  if (state == TA_IN_QUARANTINE) {
    ta_quarantine_leave(block);
    *block = ta_hole_header(ta_words(*block));
  } else if (state == TA_LIVE) {
    const size_t words = ta_words(*block);
    const size_t whole_words = words + ta_major_check_block(block, 0);
    ta_word record = 0;
    memcpy(&record, ta_history_find(block), sizeof record);
    /* The compactor will scan the zone, which under Valgrind holds whatever was there before. */
    ta_fill(block + words, whole_words - words, TA_CANARY);
    block[whole_words - 2] = record << 1 | 1;
    block[whole_words - 1] = folded_mark | words << 1 | 1;
    *block = ta_header(whole_words, TA_WHITE, ta_tag(*block));
    ta_history_end(block, words, TA_MOVED);
    ta_memcheck_block_died(block);
  }
  live_words += ta_colour(*block) == TA_BLUE ? 0 : ta_words(*block);
}

static void unfold(ta_word *block) {
  const size_t whole_words = ta_words(*block);
  if (ta_colour(*block) != TA_WHITE || whole_words < TA_MIN_HOLE_WORDS ||
      ta_history_state(block) == TA_ZONE)
    return;
  const ta_word size = block[whole_words - 1];
  const size_t words = (size & size_mask) >> 1;
  if ((size & ~size_mask) != folded_mark || words + TA_PROMOTED_ZONE_WORDS > whole_words) {
    ta_memcheck_define(block, Bsize_wsize(whole_words));
    return;
  }
  const ta_word bits = block[whole_words - 2] >> 1;
  union ta_record before;
  memcpy(&before, &bits, sizeof before);
  *block = ta_header(words, TA_WHITE, ta_tag(*block));
  union ta_record *record = ta_major_guard(block, whole_words - words, before.born);
  record->padded = before.padded;
  record->suspect = before.suspect;
  record->promoted = before.promoted;
  ta_memcheck_block_born(block, words);
  ta_memcheck_forbid(block + words, Bsize_wsize(whole_words - words));
}

/* Adds the fresh chunk for all blocks to move to. It needs room for the live blocks and for the
 * free space that the compactor wants to keep, or the compactor would keep an old chunk too. If
 * there is no memory for it, the compactor slides blocks as usual. */
static void add_destination(void) {
  const double wanted_words = (double)caml_percent_free * ((double)live_words / 100 + 1);
  char *chunk = NULL;
  if (wanted_words <= (double)Max_wosize / 2)
    chunk = treealloc_new_chunk(Bsize_wsize(live_words + (size_t)wanted_words + Heap_chunk_min));
  if (chunk == NULL) {
    ta_outage_announce(TA_OUTAGE_COMPACTION, 0);
    return;
  }
  *(ta_word *)chunk = ta_hole_header(ta_chunk_words(chunk));
  ta_chunk_list_insert(&caml_heap_start, chunk);
}

void caml_fl_reset_and_switch_policy(intnat policy) {
  REAL(caml_fl_reset_and_switch_policy)(policy);
  ta_sweep_interpose();
  ta_collection_note("compaction", (uint64_t)Caml_state->stat_compactions + 1);
  live_words = 0;
  ta_major_walk(fold);
  add_destination();
}

void treealloc_checker_after_compaction(void) {
  caml_shrink_mark_stack();
  ta_major_walk(unfold);
  ta_trap_install();
  ta_full_check(false);
}
