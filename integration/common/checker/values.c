#include "integration/common/checker/values.h"

#include "checker/history.h"
#include "checker/image.h"
#include "checker/memory.h"
#include "checker/outages.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/naked.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/stale.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/family.h"

/* Only a walk over the minor heap could prove that a word is a header. But few other words have a
 * size that a young block can have. */
static bool may_be_young_header(const ta_word *header) {
  if (ta_area_is_spent(header))
    return false;
  const size_t words = ta_words(*header);
  return words > 1 && words <= Whsize_wosize(Max_young_wosize) &&
         (ta_tag(*header) == Infix_tag || !ta_area_is_spent(header + words - 1));
}

/* On OCaml 4, a library may add blocks to the heap of which the history knows nothing. */
static bool is_within_old_block(const ta_word *header) {
  if (ta_tag(*header) == Infix_tag && ta_history_state(header - Wosize_hd(*header)) == TA_LIVE)
    return false;
  const struct ta_story story = ta_history_story(header);
  return story.block != NULL && story.fate == NULL && story.block != header;
}

/* A constant exception, such as Not_found, is in the program's static data. */
static bool is_exception_result(ta_word word) {
  const ta_word *fields = (const ta_word *)Extract_exception((value)word);
  if (!Is_exception_result(word) || (uintptr_t)fields % sizeof word != 0)
    return false;
  if (ta_area_holds(fields))
    return ta_area_is_spent(fields) || may_be_young_header(fields - 1);
  return ta_major_block_of_value((ta_word)fields) != NULL ||
         (ta_image_holds((uintptr_t)(fields - 1)) && ta_is_native() &&
          fields[-1] == Caml_out_of_heap_header(2, Object_tag));
}

static bool is_address(ta_word word) {
  return ta_image_holds(word) || ta_is_mapped((const void *)word) ||
         ta_is_mapped((const ta_word *)word - 1) || ta_outage_is_known(TA_OUTAGE_MAPPINGS);
}

enum ta_flaw ta_flaw_of(ta_word word) {
  const ta_word *header = (const ta_word *)word - 1;
  const bool aligned = word % sizeof word == 0;
  if (Is_long(word))
    return TA_NO_FLAW;
  if (word == 0)
    return TA_NULL;
  if (ta_is_stale(word))
    return TA_STALE;
  if (is_exception_result(word))
    return TA_EXCEPTION;
  if (ta_area_holds((const void *)word))
    return aligned && may_be_young_header(header) ? TA_NO_FLAW : TA_MID_BLOCK;
  if (ta_major_block_of_value(word) != NULL)
    return TA_NO_FLAW;
  if (ta_major_holds(header))
    return !aligned || is_within_old_block(header) ? TA_MID_BLOCK : TA_NO_FLAW;
  if (!is_address(word))
    return TA_NUMBER;
  return ta_is_naked(word) ? TA_C_POINTER : TA_NO_FLAW;
}

const char *ta_flaw_wording(enum ta_flaw flaw) {
  static const char *const wordings[] = {
      [TA_NO_FLAW] = "a value",
      [TA_STALE] = "stale",
      [TA_MID_BLOCK] = "a pointer into the middle of a block",
      [TA_EXCEPTION] = "the exception result of a callback",
      [TA_NULL] = "a null pointer, or C's false",
      [TA_NUMBER] = "neither a tagged integer nor an address",
      [TA_C_STRING] = "the address of a C string",
      [TA_C_POINTER] = "a pointer outside the OCaml heap",
  };
  return wordings[flaw];
}
