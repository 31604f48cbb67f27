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

void ta_quarantine_leave(ta_word *block) {
  ta_quarantine_check(block);
  quarantine_words -= ta_words(*block);
  ta_history_find(block)->state = TA_RELEASED;
}

/* Makes a dead block and its zone one inert block, and says whether it is in the quarantine. */
static bool bury(ta_word *block) {
  ta_major_finalise(block);
  const size_t words = ta_words(*block);
  const size_t whole_words = words + ta_major_check_block(block, 0);
  const bool held = quarantine_words + whole_words <= quarantine_limit_words();
  ta_history_end(block, words, held ? TA_IN_QUARANTINE : TA_RELEASED);
  ta_memcheck_block_died(block);
  *block = ta_header(whole_words, TA_WHITE, Abstract_tag);
  if (held) {
    quarantine_words += whole_words;
    ta_quarantine_poison(block);
  }
  return held;
}

/* Deals with one white block, and says whether the allocator must not have it. */
static bool withhold(ta_word *block) {
  switch (ta_history_state(block)) {
  case TA_ZONE:
    return true;
  case TA_LIVE:
    return bury(block);
  case TA_IN_QUARANTINE:
    if (emptying)
      ta_quarantine_leave(block);
    return !emptying;
  default:
    return false;
  }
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
      ta_found((struct ta_finding){.invariant = "tiling", .address = block},
               "sweeping %p led to %p, outside its run", (void *)block, (void *)next);
  }
}

static header_t *merge_block(value dead, char *limit) {
  ta_word *const first = Hp_val(dead);
  /* The zone of a live block, whose size the sweeper has already taken on trust. */
  const union ta_record *zone = ta_history_find(first);
  if (zone != NULL && zone->state == TA_ZONE)
    return first + ta_major_check_block(first - zone->block_words, 0);

  /* Buried neighbours that go straight back are joined first: the allocator has less to read. */
  ta_word *next = first;
  ta_word *unreleased = first;
  ta_word *inert = NULL;
  while ((char *)next < limit && ta_colour(*next) != TA_BLACK) {
    ta_word *const block = next;
    const ta_word header = *block;
    if (ta_colour(header) == TA_GREY || ta_words(header) > (size_t)((ta_word *)limit - block))
      ta_major_bad_header(block, 0);
    const bool white = ta_colour(header) == TA_WHITE;
    const bool ours = white && ta_history_state(block) == TA_LIVE;
    const bool withheld = white && withhold(block);
    next += ta_words(*block);
    if (withheld) {
      release(unreleased, block);
      unreleased = next;
    }
    if (!ours || withheld)
      inert = NULL;
    else if (inert == NULL)
      inert = block;
    else
      *inert = ta_header((size_t)(next - inert), TA_WHITE, Abstract_tag);
  }
  release(unreleased, next);
  ta_memcheck_forbid(first, (size_t)(next - first) * sizeof *first);
  return next;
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
