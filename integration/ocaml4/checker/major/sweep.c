#include "integration/ocaml4/checker/major/sweep.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/invariants/invariants.h"
#include "checker/memcheck.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/report.h"
#include "integration/common/family.h"
#include "integration/ocaml4/checker/major/quarantine.h"

static struct {
  void (*init_merge)(void);
  header_t *(*merge_block)(value dead, char *limit);
  void (*add_blocks)(value first);
  void (*make_free_blocks)(value *start, mlsize_t words, int do_merge, int colour);
} allocator;

TA_COLD static void report_stray(const ta_word *block, const ta_word *next) {
  ta_found((struct ta_finding){.invariant = TA_TILING, .address = block},
           "sweeping %p led to %p, outside its run", (const void *)block, (const void *)next);
}

/* Hands [next, end), which holds only white and blue blocks, to the allocator, with the same
 * calls that the runtime's sweeper would make. */
static void hand_over(ta_word *next, ta_word *end) {
  while (next < end) {
    ta_word *block = next;
    next += ta_words(*block);
    if (ta_colour(*block) == TA_BLUE) {
      caml_fl_merge = Val_hp(block);
      continue;
    }
    caml_gc_sweep_hp = (char *)next;
    next = allocator.merge_block(Val_hp(block), (char *)end);
    if (next <= block || next > end)
      report_stray(block, next);
  }
}

__attribute__((noinline)) static ta_word *sweep_run(ta_word *first, const ta_word *limit) {
  ta_word *next = first;
  ta_word *pending = first;
  do {
    ta_word *const start = next;
    bool withheld = false;
    next = ta_quarantine_sort(start, limit, &withheld);
    if (withheld) {
      hand_over(pending, start);
      pending = next;
    }
  } while (next < limit && ta_colour(*next) != TA_BLACK);
  hand_over(pending, next);
  ta_memcheck_forbid(first, (size_t)(next - first) * sizeof *first);
  return next;
}

__attribute__((noinline)) static ta_word *pass_zone(ta_word *zone, const union ta_record *record) {
  return zone + ta_major_check_block(zone - record->block_words, 0);
}

static header_t *merge_block(value dead, char *limit) {
  ta_word *const first = Hp_val(dead);
  const union ta_record *zone = ta_history_find(first);
  if (zone == NULL || zone->state != TA_ZONE)
    return sweep_run(first, (const ta_word *)limit);
  /* This is the red zone of a live block. The sweeper has stepped over that block by the size in
   * its header, so the block is checked now. Under Valgrind, the full check at the start of the
   * sweep has already done so. */
  if (ta_memcheck_mode != TA_MEMCHECK_OFF && !zone->huge_zone)
    return first + zone->zone_words;
  return pass_zone(first, zone);
}

static void init_merge(void) {
  allocator.init_merge();
  ta_quarantine_before_sweep();
  if (caml_gc_phase == Phase_clean)
    ta_full_check(true);
}

static void add_blocks(value first) {
  ta_memcheck_mute();
  for (value block = first; block != 0; block = Field(block, 0))
    ta_memcheck_forbid(Hp_val(block), Bsize_wsize(Whsize_val(block)));
  allocator.add_blocks(first);
  ta_memcheck_unmute();
}

static void make_free_blocks(value *start, mlsize_t words, int do_merge, int colour) {
  ta_memcheck_mute();
  allocator.make_free_blocks(start, words, do_merge, colour);
  ta_memcheck_unmute();
  if (do_merge)
    ta_memcheck_forbid(start, Bsize_wsize(words));
}

void ta_sweep_interpose(void) {
  if (caml_fl_p_merge_block == merge_block)
    return;
  allocator.init_merge = caml_fl_p_init_merge;
  allocator.merge_block = caml_fl_p_merge_block;
  allocator.add_blocks = caml_fl_p_add_blocks;
  allocator.make_free_blocks = caml_fl_p_make_free_blocks;
  caml_fl_p_init_merge = init_merge;
  caml_fl_p_merge_block = merge_block;
  caml_fl_p_add_blocks = add_blocks;
  caml_fl_p_make_free_blocks = make_free_blocks;
}
