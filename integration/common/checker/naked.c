#include "integration/common/checker/naked.h"

#include "checker/image.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "checker/outages.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/trace.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/family.h"

/* A pointer to a function is no value, whatever the bytes before it look like. */
static bool is_code(uintptr_t address) {
  return ta_image_is_executable(address) &&
         (ta_is_runtime_code(address) || ta_is_ocaml_code(address) ||
          ta_trace_function_start(address) != 0);
}

/* Most pointers out of the heap are to the program's static data, which needs no system call. */
static bool is_readable(const ta_word *word) {
  return ta_image_holds((uintptr_t)word) || (ta_is_mapped(word) && !ta_memcheck_is_freed(word));
}

static bool is_unmarkable(ta_word header) {
  return ta_colour(header) == ta_colour(Caml_out_of_heap_header(0, 0));
}

/* Whether `header` is that of a static block. The colour is only two bits, which other data may
 * match by chance, so the block's last word has to be in mapped memory too. */
static bool is_unmarkable_block(const ta_word *header) {
  if (is_readable(header) && ta_tag(*header) == Infix_tag && !is_unmarkable(*header))
    header -= Wosize_hd(*header) % UINT32_MAX;
  return is_readable(header) && is_unmarkable(*header) && ta_words(*header) < UINT32_MAX &&
         is_readable(header + ta_words(*header) - 1);
}

/* A value may point outside the heap only if the header before it has the colour that the
 * collector never marks. */
bool ta_is_forbidden_pointer(ta_word word) {
  const ta_word *header = (const ta_word *)word - 1;
  if (Is_long(word) || ta_area_holds(header) || ta_major_holds(header))
    return false;
  ta_memcheck_mute();
  const bool naked = word % sizeof word != 0 || is_code(word) || !is_unmarkable_block(header);
  ta_memcheck_unmute();
  /* If mincore is refused, a valid header in a library looks unreadable, so there is no verdict. */
  return naked && !ta_outage_is_known(TA_OUTAGE_MAPPINGS);
}
