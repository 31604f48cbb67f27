#include "integration/common/checker/old.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "checker/patterns.h"
#include "checker/stacks.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/culprit.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/recent.h"
#include "integration/common/family.h"

#include <inttypes.h>

static uintptr_t maker_of(const struct ta_story *story) {
  return story->promoted ? 0 : ta_culprit_in_c_at(story->born);
}

static void report_overflow(const ta_word *block, const ta_word *damage, const char *part,
                            uintptr_t suspect) {
  const struct ta_story story = ta_story_of(block);
  ta_found_survivable((struct ta_finding){.fault = TA_OVERFLOW,
                                          .address = damage,
                                          .story = story,
                                          .culprit = suspect != 0 ? suspect : maker_of(&story),
                                          .inferred = suspect == 0},
                      "%s was overwritten: %p holds %#" PRIxPTR, part, (const void *)damage,
                      *damage);
}

void ta_check_bounds(ta_word *block, size_t words, size_t zone_words, bool padded,
                     uintptr_t suspect) {
  const ta_word *const in_zone = zone_words == 0 ? NULL : ta_zone_damage(block + words, zone_words);
  const ta_word *const in_padding =
      padded && ta_tag(*block) == String_tag && ta_words(*block) == words
          ? ta_padding_damage(block, words)
          : NULL;
  if (in_zone != NULL) {
    report_overflow(block, in_zone, "the red zone after the block", suspect);
    ta_zone_write(block + words, zone_words, TA_WHITE);
  } else if (in_padding != NULL) {
    report_overflow(block, in_padding, "the padding after the string's last byte", suspect);
  }
  if (in_padding != NULL)
    ta_padding_mend(block, words);
}

void ta_check_filled(ta_word *block, ta_stack born) {
  for (size_t i = 1; ta_tag(*block) < No_scan_tag && i < ta_words(*block); i++) {
    if (block[i] != TA_UNSET)
      continue;
    ta_found_survivable((struct ta_finding){.fault = TA_UNINITIALISED_FIELD,
                                            .address = block + i,
                                            .culprit = ta_culprit_in_c_at(born)},
                        "field %zu was never set, and the block is now in use", i - 1);
    block[i] = Val_unit;
  }
}

/* For each domain, the blocks from caml_alloc_shr whose fields have not been checked yet. */
static struct unfinished {
  ta_word **blocks;
  size_t count, capacity;
} unfinished[TA_MOST_DOMAINS];

void ta_major_given(ta_word *block, bool to_stub) {
  const size_t wosize = Wosize_whsize(ta_words(*block));
  const bool scanned = ta_tag(*block) < No_scan_tag;
  if (to_stub && scanned) {
    struct unfinished *own = &unfinished[ta_domain_index()];
    ta_fill(block + 1, wosize, TA_UNSET);
    own->blocks = ta_make_room(own->blocks, own->count, &own->capacity, sizeof *own->blocks);
    own->blocks[own->count++] = block;
  }
  if (scanned || ta_checker.options.undefined_bytes != 0)
    ta_memcheck_undefine(block + 1, Bsize_wsize(wosize));
}

void ta_major_check_unfinished(void) {
  struct unfinished *own = &unfinished[ta_domain_index()];
  for (size_t i = 0; i < own->count; i++)
    ta_check_filled(own->blocks[i], ta_history_find(own->blocks[i])->born);
  own->count = 0;
}

void ta_quarantine_poison(ta_word *block) {
  if (ta_memcheck_mode == TA_MEMCHECK_OFF)
    ta_fill(block + 1, ta_words(*block) - 1, TA_POISON);
}

void ta_quarantine_check(ta_word *block) {
  if (ta_memcheck_mode != TA_MEMCHECK_OFF)
    return;
  const size_t words = ta_words(*block);
  const ta_word *damage = ta_first_other(block + 1, words - 1, TA_POISON);
  if (damage == NULL)
    return;
  const struct ta_story story = ta_story_of(block);
  ta_found_survivable((struct ta_finding){.fault = TA_USE_AFTER_FREE,
                                          .address = damage,
                                          .story = story,
                                          .culprit = maker_of(&story),
                                          .inferred = true},
                      "a freed block was written to: %p holds %#" PRIxPTR, (const void *)damage,
                      *damage);
  ta_quarantine_poison(block);
}

/* Without a suspect, we blame the stub that returned the pointer; or else the one that allocated
 * the block; or else the latest that was given the block. */
void ta_report_naked(const ta_word *block, const ta_word *field, uintptr_t suspect,
                     const char *remark) {
  const struct ta_story story = ta_story_of(block);
  uintptr_t culprit = suspect != 0 ? suspect : ta_recent_returned(*field);
  if (culprit == 0)
    culprit = maker_of(&story);
  if (culprit == 0)
    culprit = ta_recent_given((ta_word)Val_hp(block), (ta_word)Val_hp(block), true);
  ta_found((struct ta_finding){.fault = TA_NAKED_POINTER,
                               .address = field,
                               .story = story,
                               .culprit = culprit,
                               .inferred = suspect == 0},
           "field %td holds %#" PRIxPTR "%s", field - block - 1, *field, remark);
}
