/* The checker between the runtime's sweeper and the allocator.
 *
 * Red zones and quarantined blocks are white, so the sweeper offers them to us in every cycle. We
 * keep those from the allocator by giving it a `limit` at the end of what it may have.
 *
 * A dead block waits in the quarantine if there is room. The interface lets a block be freed only
 * as the sweeper passes, so a sweep that finds the quarantine more than half full empties it.
 */
#include "integration/ocaml4/check/major/major.h"

static struct {
  void (*init_merge)(void);
  header_t *(*merge_block)(value dead, char *limit);
  void (*add_blocks)(value first);
  void (*make_free_blocks)(value *start, mlsize_t words, int do_merge, int colour);
} allocator;

static size_t quarantine_words;
static bool emptying;

static size_t quarantine_limit_words(void) {
  return ta_check.shut_down ? 0 : Wsize_bsize(ta_check.options.quarantine_mb << 20);
}

size_t ta_quarantine_words(void) {
  return quarantine_words;
}

static void dismiss(const ta_word *block, union ta_record *record) {
  quarantine_words -= ta_words(*block);
  record->state = TA_RELEASED;
}

void ta_quarantine_leave(ta_word *block) {
  ta_quarantine_check(block);
  dismiss(block, ta_history_find(block));
}

/* Dead blocks and holes in a row, of which the allocator is to have all or none. */
struct stretch {
  ta_word *next;
  const ta_word *limit;
  size_t first_words; /* what `prepare` returned for the first */
  bool withheld;
};

static bool is_well_formed(const ta_word *block, ta_word header, const ta_word *limit) {
  return ta_colour(header) != TA_GREY && ta_words(header) <= (size_t)(limit - block);
}

static enum ta_state_of_block state_of(ta_word header, const union ta_record *record) {
  return ta_colour(header) == TA_WHITE && record != NULL ? (enum ta_state_of_block)record->state
                                                         : TA_UNKNOWN;
}

/* Does for a block all that may report or call other code. Returns its size, with any red zone. */
static size_t prepare(ta_word *block, const ta_word *limit) {
  const ta_word header = *block;
  if (!is_well_formed(block, header, limit))
    ta_major_bad_header(block, 0);
  const enum ta_state_of_block state = state_of(header, ta_history_find(block));
  if (state == TA_IN_QUARANTINE && emptying && ta_memcheck_mode == TA_MEMCHECK_OFF)
    ta_quarantine_check(block);
  if (state != TA_LIVE)
    return ta_words(header);
  if (ta_tag(header) == Custom_tag)
    ta_major_finalise(block);
  const size_t whole_words = ta_words(header) + ta_major_check_block(block, 0);
  ta_memcheck_block_died(block);
  return whole_words;
}

/* What `prepare` would return if it would do nothing else. Otherwise, or at a live block, 0. */
static inline size_t plain_words(const ta_word *block, const ta_word *limit,
                                 const union ta_record *record) {
  const ta_word header = *block;
  if (ta_colour(header) == TA_BLACK || !is_well_formed(block, header, limit))
    return 0;
  const enum ta_state_of_block state = state_of(header, record);
  if (state == TA_IN_QUARANTINE && emptying && ta_memcheck_mode == TA_MEMCHECK_OFF &&
      ta_first_other(block + 1, ta_words(header) - 1, TA_POISON) != NULL)
    return 0;
  if (state != TA_LIVE)
    return ta_words(header);
  if (ta_tag(header) == Custom_tag || ta_memcheck_mode == TA_MEMCHECK_REPORTS)
    return 0;
  const size_t zone_words = ta_major_intact_zone(block, record);
  return zone_words == 0 ? 0 : ta_words(header) + zone_words;
}

static inline bool is_withheld(enum ta_state_of_block state, size_t whole_words) {
  if (state == TA_LIVE)
    return quarantine_words + whole_words <= quarantine_limit_words();
  return state == TA_ZONE || (state == TA_IN_QUARANTINE && !emptying);
}

/* Makes a dead block and its zone one inert block. */
static void bury(ta_word *block, size_t whole_words, bool held) {
  ta_history_end(block, ta_words(*block), held ? TA_IN_QUARANTINE : TA_RELEASED);
  *block = ta_header(whole_words, TA_WHITE, Abstract_tag);
  if (held) {
    quarantine_words += whole_words;
    ta_quarantine_poison(block);
  }
}

/* Takes a prepared block, and the plain ones after it that go the same way. Bypasses Valgrind. */
static void cross(void *argument) {
  struct stretch *stretch = argument;
  ta_word *block = stretch->next;
  union ta_record *record = ta_history_find(block);
  ta_word *inert = NULL;
  for (size_t words = stretch->first_words; words != 0;) {
    const enum ta_state_of_block state = state_of(*block, record);
    const bool withheld = is_withheld(state, words);
    if (block != stretch->next && withheld != stretch->withheld)
      break;
    stretch->withheld = withheld;
    if (state == TA_LIVE)
      bury(block, words, withheld);
    else if (state == TA_IN_QUARANTINE && !withheld)
      dismiss(block, record);
    /* Neighbours of ours that go back are joined first: the allocator has less to read. */
    if (withheld || (state != TA_LIVE && state != TA_IN_QUARANTINE))
      inert = NULL;
    else if (inert == NULL)
      inert = block;
    else
      *inert = ta_header((size_t)(block + words - inert), TA_WHITE, Abstract_tag);
    block += words;
    record = ta_history_find(block);
    words = block < stretch->limit ? plain_words(block, stretch->limit, record) : 0;
  }
  stretch->next = block;
}

TA_COLD static void report_stray(const ta_word *block, const ta_word *next) {
  ta_found((struct ta_finding){.invariant = "tiling", .address = block},
           "sweeping %p led to %p, outside its run", (const void *)block, (const void *)next);
}

/* Plays the runtime's sweeper over [next, end), which holds only white and blue blocks. */
static void release(ta_word *next, ta_word *end) {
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
  struct stretch stretch = {.next = first, .limit = limit};
  ta_word *unreleased = first;
  do {
    ta_word *const start = stretch.next;
    stretch.first_words = prepare(start, limit);
    ta_memcheck_bypass(cross, &stretch);
    if (stretch.withheld) {
      release(unreleased, start);
      unreleased = stretch.next;
    }
  } while (stretch.next < limit && ta_colour(*stretch.next) != TA_BLACK);
  release(unreleased, stretch.next);
  ta_memcheck_forbid(first, (size_t)(stretch.next - first) * sizeof *first);
  return stretch.next;
}

__attribute__((noinline)) static ta_word *pass_zone(ta_word *zone, const union ta_record *record) {
  return zone + ta_major_check_block(zone - record->block_words, 0);
}

static header_t *merge_block(value dead, char *limit) {
  ta_word *const first = Hp_val(dead);
  const union ta_record *zone = ta_history_find(first);
  if (zone == NULL || zone->state != TA_ZONE)
    return sweep_run(first, (const ta_word *)limit);
  /* The zone of a live block, whose size the sweeper has already taken on trust. Under Valgrind the
   * full check has just seen to that block. */
  if (ta_memcheck_mode != TA_MEMCHECK_OFF && !zone->huge_zone)
    return first + zone->zone_words;
  return pass_zone(first, zone);
}

static void init_merge(void) {
  allocator.init_merge();
  emptying = quarantine_words > quarantine_limit_words() / 2;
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
