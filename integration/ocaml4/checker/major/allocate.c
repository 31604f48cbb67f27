#include "integration/ocaml4/checker/major/allocate.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/invariants/invariants.h"
#include "checker/memcheck.h"
#include "checker/patterns.h"
#include "checker/stacks.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/sites.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/family.h"
#include "integration/ocaml4/backend.h"

DECLARE_REAL(caml_alloc_shr_no_track_noexc);

__attribute__((always_inline)) static inline union ta_record *
guard(ta_word *block, size_t words, unsigned tag, size_t zone_words, ta_stack born) {
  /* Under Valgrind the zone needs no canary, because Valgrind traps any write to it. Writing one
   * to forbidden memory would also be slow. */
  if (ta_memcheck_mode == TA_MEMCHECK_OFF)
    ta_zone_write(block + words, zone_words, TA_WHITE);
  else
    block[words] = ta_header(zone_words, TA_WHITE, Abstract_tag);
  return ta_history_begin(block, words, zone_words, tag, born);
}

union ta_record *ta_major_guard(ta_word *block, size_t zone_words, ta_stack born) {
  return guard(block, ta_words(*block), ta_tag(*block), zone_words, born);
}

TA_COLD static void report_place(const ta_word *block) {
  ta_found((struct ta_finding){.invariant = TA_MEMBERSHIP, .address = block},
           "the allocator handed out %p, which is not free", (const void *)block);
}

/* Reports a count of free words that an allocation has left wrong. The caller has allowed for
 * what the tree may leave as fragments. The stock best-fit policy may stop counting a longer
 * remnant, so there only a count that is too high is a fault. */
TA_COLD static void check_total(const ta_word *block, size_t expected) {
  if (caml_fl_cur_wsz > expected || treealloc_tree() != NULL)
    ta_found((struct ta_finding){.invariant = TA_FREE_TOTAL, .address = block},
             "after an allocation the runtime counts %zu free words, not %zu", caml_fl_cur_wsz,
             expected);
}

/* The words of the heap that are not free. Unlike the count of free words, this does not change
 * if the heap grows during an allocation. */
static size_t taken_words(void) {
  return (size_t)Caml_state->stat_heap_wsz - caml_fl_cur_wsz;
}

__attribute__((always_inline)) static inline ta_word *
allocate(size_t words, unsigned tag, size_t zone_words, ta_stack born, bool promoted) {
  const size_t taken_after = taken_words() + words + zone_words;
  const value whole = REAL(caml_alloc_shr_no_track_noexc)(Wosize_whsize(words + zone_words), tag);
  if (whole == 0)
    return NULL;
  ta_word *block = Hp_val(whole);
  const enum ta_state_of_block state = ta_history_state(block);
  if (state == TA_LIVE || state == TA_ZONE || state == TA_IN_QUARANTINE)
    report_place(block);
  if (taken_words() - taken_after > TA_MOST_LOST_WORDS)
    check_total(block, (size_t)Caml_state->stat_heap_wsz - taken_after);
  ta_memcheck_block_born(block, words);
  caml_allocated_words -= zone_words;
  *block = ta_header(words, ta_colour(*block), tag);
  guard(block, words, tag, zone_words, born)->promoted = promoted;
  return block;
}

ta_word *ta_major_allocate(size_t words, unsigned tag, size_t zone_words, ta_stack born) {
  return allocate(words, tag, zone_words, born, false);
}

value caml_alloc_shr_for_minor_gc(mlsize_t wosize, tag_t tag, header_t young_header) {
  (void)young_header;
  /* The bytecode runtime promotes its globals at start-up, outside any collection. */
  const bool muted = ta_collector.depth != 0;
  if (!muted)
    ta_memcheck_mute();
  ta_word *block =
      allocate(Whsize_wosize(wosize), tag, TA_PROMOTED_ZONE_WORDS, ta_collector.stack, true);
  if (!muted)
    ta_memcheck_unmute();
  if (block == NULL)
    caml_fatal_error("out of memory");
  return Val_hp(block);
}

static value allocate_directly(mlsize_t wosize, tag_t tag, struct ta_entry entry) {
  if (wosize == 0)
    return Atom(tag);
  if (wosize > Max_wosize - TA_C_ZONE_WORDS)
    return 0;
  const bool from_stub = ta_calls_enter_runtime(entry);
  const ta_stack born = ta_site_here(entry);
  ta_memcheck_mute();
  ta_word *block = ta_major_allocate(Whsize_wosize(wosize), tag, TA_C_ZONE_WORDS, born);
  ta_memcheck_unmute();
  if (block == NULL)
    return 0;
  ta_major_given(block, from_stub);
  return Val_hp(block);
}

value caml_alloc_shr_no_track_noexc(mlsize_t wosize, tag_t tag) {
  return allocate_directly(wosize, tag, TA_ENTRY());
}

static value track(value block) {
  if (block == 0)
    caml_raise_out_of_memory();
  caml_memprof_track_alloc_shr(block);
  return block;
}

value caml_alloc_shr(mlsize_t wosize, tag_t tag) {
  return track(allocate_directly(wosize, tag, TA_ENTRY()));
}

value caml_alloc_shr_with_profinfo(mlsize_t wosize, tag_t tag, intnat profinfo) {
  (void)profinfo;
  return track(allocate_directly(wosize, tag, TA_ENTRY()));
}
