#include "integration/ocaml4/checker/major/carving.h"

#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/patterns.h"
#include "checker/stacks.h"
#include "integration/common/checker/access.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/wrap.h"
#include "integration/common/family.h"
#include "integration/ocaml4/checker/major/allocate.h"

#include <string.h>

DECLARE_REAL(caml_obj_truncate);

value caml_obj_truncate(value subject, value wosize) {
  ta_word *block = ta_major_block_of_value((ta_word)subject);
  if (block == NULL)
    return REAL(caml_obj_truncate)(subject, wosize);
  ta_access_poll();
  const size_t old_words = ta_words(*block);
  ta_memcheck_mute();
  ta_word *const end = block + old_words + ta_major_check_block(block, 0);
  ta_memcheck_unmute();
  REAL(caml_obj_truncate)(subject, wosize);
  const size_t words = ta_words(*block);
  if (words == old_words)
    return Val_unit;

  ta_memcheck_mute();
  if (caml_gc_phase == Phase_sweep && caml_gc_sweep_hp == (char *)(block + old_words))
    caml_gc_sweep_hp = (char *)end;
  const union ta_record before = *ta_history_find(block);
  ta_history_erase(block, old_words);
  ta_history_begin(block, words, (size_t)(end - block) - words, ta_tag(*block), before.born)
      ->promoted = before.promoted;
  block[words] = ta_header((size_t)(end - block) - words, TA_WHITE, Abstract_tag);
  ta_fill(block + words + 1, old_words - words - 1, TA_CANARY);
  ta_memcheck_unmute();
  if (ta_memcheck_mode == TA_MEMCHECK_REPORTS) {
    ta_memcheck_block_died(block);
    ta_memcheck_block_born(block, words);
  }
  ta_memcheck_forbid(block + words, Bsize_wsize(old_words - words));
  return Val_unit;
}

/* Redirects a value that points to a packed block in [first, end) to that block's copy.
 * copy_apart has left the address of the copy's header in the packed block's field 0. */
static ta_word relocate(ta_word word, const ta_word *first, const ta_word *end) {
  if (Is_long(word) || word <= (ta_word)first || word >= (ta_word)end)
    return word;
  const size_t offset = Tag_val(word) == Infix_tag ? Infix_offset_val(word) : 0;
  return (ta_word)Val_hp(Field(word - offset, 0)) + offset;
}

/* Copies each packed block to a new one. Returns `end`, or the block for which memory ran out. */
static ta_word *copy_apart(ta_word *packed, const ta_word *end, ta_stack born) {
  for (; packed < end; packed += ta_words(*packed)) {
    const size_t words = ta_words(*packed);
    ta_word *copy = ta_major_allocate(words, ta_tag(*packed), TA_PROMOTED_ZONE_WORDS, born);
    if (copy == NULL)
      break;
    caml_allocated_words -= words;
    ta_history_find(copy)->padded = ta_tag(*copy) == String_tag;
    memcpy(copy + 1, packed + 1, Bsize_wsize(words - 1));
    packed[1] = (ta_word)copy;
  }
  return packed;
}

/* The runtime has just registered the unmarshalled value as its latest local root, which is how
 * we can replace it with the copy. */
void treealloc_checker_unmarshalled(header_t *first, header_t *end) {
  if (ta_history_state(first) != TA_LIVE) {
    caml_memprof_track_interned(first, end);
    return;
  }
  ta_memcheck_mute();
  const ta_word *copied_end = copy_apart(first, end, ta_history_find(first)->born);
  const bool complete = copied_end == end;
  for (const ta_word *packed = first; packed < copied_end; packed += ta_words(*packed)) {
    ta_word *copy = (ta_word *)packed[1];
    if (!complete)
      Tag_hp(copy) = Abstract_tag;
    for (size_t i = ta_first_value_word(copy); ta_tag(*copy) < No_scan_tag && i < ta_words(*copy);
         i++)
      copy[i] = relocate(copy[i], first, end);
  }
  if (complete) {
    value *result = Caml_state->local_roots->tables[0];
    *result = (value)relocate((ta_word)*result, first, end);
    for (const ta_word *packed = first; packed < end; packed += ta_words(*packed)) {
      ta_word *copy = (ta_word *)packed[1];
      caml_memprof_track_interned(copy, copy + ta_words(*copy));
    }
  }
  *first = ta_header((size_t)(end - first), ta_colour(*first), Abstract_tag);
  ta_memcheck_unmute();
  if (!complete)
    caml_raise_out_of_memory();
}
