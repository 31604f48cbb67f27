/* Where the fields of live blocks point. A sound pointer costs a look at one bit. */
#include "checker/invariants/scan.h"

/* The largest block that the runtime's best-fit keeps in its lists of small blocks. */
enum { REMNANT_WORDS = 17 };

/* An infix header's size is its distance from the closure's own header. */
static bool is_infix(const struct ta_span *span, uintptr_t address) {
  if (!ta_span_holds(span, address) || address % sizeof(ta_word) != 0)
    return false;
  const ta_word infix = *(const ta_word *)address;
  const size_t offset_words = ta_words(infix) - 1;
  const uintptr_t closure = address - offset_words * sizeof(ta_word);
  if (ta_tag(infix) != TA_INFIX_TAG || !ta_span_test(span, closure))
    return false;
  const ta_word header = *(const ta_word *)closure;
  return ta_tag(header) == TA_CLOSURE_TAG && offset_words + 1 < ta_words(header);
}

static const char *describe_unused(const struct ta_scan *scan, const ta_word *block) {
  if (ta_colour(*block) == TA_BLUE || ta_words(*block) == 1)
    return "free space";
  const enum ta_role role = ta_scan_role(scan, block);
  if (role == TA_QUARANTINED)
    return "a freed block";
  return role == TA_RED_ZONE ? "a red zone" : "a dead block";
}

static bool fail_at(const struct ta_scan *scan, const ta_word *block, const ta_word *field) {
  const void *const pointer = (const void *)*field;
  const size_t index = (size_t)(field - block) - 1;
  const ta_word *previous = NULL;
  const ta_word *target = ta_scan_block_of(scan, pointer, &previous);
  if (ta_span_test(ta_scan_span(scan, *field), (uintptr_t)target))
    return ta_scan_fail(scan, TA_INTERIOR_FIELD, field,
                        "field %zu holds %p, which is %td bytes from field 0 of the block at %p",
                        index, pointer, (const char *)pointer - (const char *)(target + 1),
                        (const void *)target);
  return ta_scan_fail(scan, TA_DANGLING_FIELD, field, "field %zu holds %p, which is in %s at %p",
                      index, pointer, describe_unused(scan, target), (const void *)target);
}

/* In a closure, field 1 gives the start of the environment, between an arity and a tag bit. */
static size_t first_value(const ta_word *block) {
  if (ta_tag(*block) != TA_CLOSURE_TAG)
    return 0;
  return ta_words(*block) > 2 ? block[2] << 8 >> 9 : 1;
}

static bool check_block(const struct ta_scan *scan, const struct ta_span *home,
                        const ta_word *block) {
  const size_t wosize = ta_words(*block) - 1;
  for (size_t i = first_value(block); i < wosize; i++) {
    const ta_word field = block[1 + i];
    if (field % 2 != 0)
      continue;
    const struct ta_span *span = ta_span_holds(home, field) ? home : ta_scan_span(scan, field);
    const uintptr_t header = field - sizeof(ta_word);
    if (span != NULL && !ta_span_test(span, header) && !is_infix(span, header))
      return fail_at(scan, block, &block[1 + i]);
    if (span == NULL && scan->violation == NULL)
      home->points_outside[(size_t)(block - (const ta_word *)home->start) / 64] = true;
    else if (span == NULL && scan->view->outside != NULL)
      scan->view->outside(block, &block[1 + i]);
  }
  return true;
}

/* After a compaction, the stock best-fit policy leaves a small free end of a chunk as a white
 * block with tag 0. It looks live, but its fields are left over from earlier blocks and must not
 * be checked. */
static bool may_be_remnant(const struct ta_scan *scan, const struct ta_span *span,
                           const ta_word *block) {
  const size_t room_words = (span->start + span->bytes - (uintptr_t)block) / sizeof(ta_word);
  return scan->view->white_remnants && room_words <= REMNANT_WORDS &&
         *block == ta_header(room_words, TA_WHITE, 0);
}

/* Checks the fields of the blocks whose headers are marked in one word of the span's bits. */
static inline bool check_group(const struct ta_scan *scan, const struct ta_span *span,
                               size_t group) {
  for (uint64_t live = span->bits[group]; live != 0; live &= live - 1) {
    const ta_word *block = (const ta_word *)span->start + group * 64 + __builtin_ctzll(live);
    if (ta_tag(*block) < TA_ABSTRACT_TAG && !may_be_remnant(scan, span, block) &&
        !check_block(scan, span, block))
      return false;
  }
  return true;
}

bool ta_check_fields(struct ta_scan *scan) {
  for (const struct ta_span *span = scan->spans; span < scan->spans + scan->view->chunk_count;
       span++)
    for (size_t group = 0; group < ta_groups(span->bytes / sizeof(ta_word)); group++)
      if (!check_group(scan, span, group))
        return false;
  return true;
}

void ta_show_outside_fields(const struct ta_scan *scan) {
  for (const struct ta_span *span = scan->spans; span < scan->spans + scan->view->chunk_count;
       span++) {
    const size_t groups = ta_groups(span->bytes / sizeof(ta_word));
    const bool *const noted = span->points_outside;
    for (size_t group = 0; group < groups; group++)
      if (noted[group])
        check_group(scan, span, group);
  }
}
