#include "integration/common/checker/young/inline.h"

#include "checker/schedule.h"
#include "checker/stacks.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/young/blocks.h"
#include "integration/common/family.h"

enum {
  FIRST_BURST = 4096,
  MORE_UNDER_STRESS = 1 << 16,
  LATER_BURST = 64,
  BURSTS_ALWAYS = 32, /* this many first minor collections start one, and then ever fewer */
  PER_NEW_PLACE = 16,
  MOST_PLACES = 1024,
  PLACE_BITS = 1 << 14,
};

atomic_size_t ta_inline_left = FIRST_BURST;

/* A block has at least two words, so it crosses this limit, but a loop's poll does not. A signal
 * may raise the limit further at any moment, and that must not be undone. */
void ta_inline_raise_limit(void) {
  if (!ta_domain_is_alone() || ta_checker.shut_down) {
    ta_inline_left = 0;
    return;
  }
  if (!ta_lock_is_held())
    return;
  atomic_uintptr_t *const limit = (atomic_uintptr_t *)&Caml_state->young_limit;
  const uintptr_t raised = (uintptr_t)(Caml_state->young_ptr - 1);
  uintptr_t now = *limit;
  if (now < raised)
    atomic_compare_exchange_strong(limit, &now, raised);
}

static bool is_new_place(uintptr_t pc) {
  static uint64_t known[PLACE_BITS / 64];
  static size_t count;
  const size_t bit = ta_hash_step(0, pc) % PLACE_BITS;
  if (count == MOST_PLACES || (known[bit / 64] >> bit % 64 & 1) != 0)
    return false;
  known[bit / 64] |= UINT64_C(1) << bit % 64;
  count++;
  return true;
}

/* The caller has moved young_ptr past the block already, and the runtime expects that. */
const ta_word *ta_inline_before(size_t wosize, int flags) {
  if (ta_inline_left == 0 || !ta_domain_is_alone())
    return NULL;
  static bool lengthened;
  ta_inline_left += !lengthened && ta_checker.options.stress != 0 ? MORE_UNDER_STRESS : 0;
  lengthened = true;
  ta_inline_left--;
  if ((flags & CAML_FROM_CAML) == 0)
    return NULL;
  if (ta_is_native() && is_new_place(ta_ocaml_return_address()))
    ta_inline_left += PER_NEW_PLACE;
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an allocating thread has its state
  Caml_state->young_ptr += Whsize_wosize(wosize);
  const ta_word *const zone = ta_young_reserve(Whsize_wosize(wosize));
  Caml_state->young_ptr -= Whsize_wosize(wosize);
  return zone;
}

/* Of several blocks that are allocated at once, only the one at the highest address has a zone. Its
 * header is written here for the record's sake, and then again by the program. A signal handler may
 * have allocated since the zone was made. */
void ta_inline_after(const ta_word *zone, size_t wosize, int blocks, const unsigned char *sizes) {
  if ((const ta_word *)Caml_state->young_ptr + Whsize_wosize(wosize) == zone) {
    const size_t words =
        Whsize_wosize(sizes == NULL ? wosize : Wosize_encoded_alloc_len(sizes[blocks - 1]));
    ta_word *const block = (ta_word *)zone - words;
    *block = ta_header(words, TA_WHITE, Abstract_tag);
    ta_young_record(block, zone, TA_NO_STACK, false, false);
  }
  ta_inline_resume();
}

void ta_inline_after_minor(void) {
  if (ta_domain_is_alone() && ta_inline_left < LATER_BURST &&
      ta_schedule_due(0, TA_NO_STACK, ta_minor_collections(), BURSTS_ALWAYS))
    ta_inline_left = LATER_BURST;
}
