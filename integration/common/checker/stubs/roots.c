#include "integration/common/checker/stubs/roots.h"

#include "checker/finding.h"
#include "checker/memcheck.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stale.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/global_roots.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/stubs/sightings.h"
#include "integration/common/checker/trace.h"
#include "integration/common/checker/values.h"
#include "integration/common/family.h"

#include <inttypes.h>

/* If no stub is running, the roots were left by a function whose return we did not see, and no
 * culprit can be named. */
TA_COLD static void report_left(void) {
  ta_lock_suspect_others();
  const struct ta_stub_call *call = ta_stub_current();
  struct ta_finding finding = ta_caught_in_the_act(TA_LOCAL_ROOTS_LEFT, 0);
  finding.culprit = call == NULL ? 0 : finding.culprit;
  ta_found_survivable(finding, "local roots are still registered in a frame that is gone: %s",
                      call == NULL ? "suspect the last [@@noalloc] external that ran"
                                   : "suspect the functions that this one has just called, and "
                                     "any longjmp or C++ exception out of them");
  Caml_state->local_roots = call == NULL ? NULL : (struct caml__roots_block *)call->local_roots;
}

void ta_roots_check_left(const void *frame) {
  if (!ta_lock_is_held())
    return;
  const void *roots = Caml_state->local_roots;
  if (roots != NULL && roots < frame)
    report_left();
}

/* The collector skips a local root that holds 0. On OCaml 4 it skips all that is not in the heap,
 * and correct code there may register a local variable some time before it sets it. */
static enum ta_flaw flaw_in_root(ta_word word, bool local) {
  const enum ta_flaw flaw = ta_flaw_of(word);
  const bool harmless = flaw == TA_NULL ? local || !TA_FORBIDS_NAKED_POINTERS
                                        : flaw == TA_NUMBER && local && !TA_FORBIDS_NAKED_POINTERS;
  return harmless ? TA_NO_FLAW : flaw;
}

TA_COLD static void report_contents(const value *place, enum ta_flaw flaw, uintptr_t culprit) {
  const ta_word word = (ta_word)*place;
  if (ta_memcheck_is_undefined(place))
    ta_found((struct ta_finding){.fault = TA_BAD_ROOT, .culprit = culprit},
             "the root at %p was never given a value", (const void *)place);
  else if (flaw == TA_EXCEPTION)
    ta_found((struct ta_finding){.fault = TA_EXCEPTION_IN_ROOT, .culprit = culprit},
             "the runtime was called while a root held the exception result of a callback");
  else if (flaw == TA_STALE)
    ta_report_stale_root(word, culprit);
  else
    ta_found((struct ta_finding){.fault = flaw == TA_C_POINTER ? TA_NAKED_POINTER : TA_BAD_ROOT,
                                 .address = flaw == TA_MID_BLOCK ? (const void *)word : NULL,
                                 .culprit = culprit},
             "the root at %p holds %#" PRIxPTR ", which is %s", (const void *)place, word,
             ta_flaw_wording(flaw));
}

void ta_root_check(const value *place, uintptr_t suspect) {
  const enum ta_flaw flaw = flaw_in_root((ta_word)*place, false);
  if (flaw != TA_NO_FLAW || ta_memcheck_is_undefined(place))
    report_contents(place, flaw, suspect);
}

typedef void root_visitor(const struct ta_stub_call *call, const struct caml__roots_block *roots,
                          const value *place);

static void each_local_root(const struct ta_stub_call *call, root_visitor *visit) {
  for (const struct caml__roots_block *roots = Caml_state->local_roots;
       roots != NULL && roots != call->local_roots; roots = roots->next)
    for (intnat table = 0; table < roots->ntables; table++)
      for (intnat item = 0; item < roots->nitems; item++)
        visit(call, roots, &roots->tables[table][item]);
}

/* Code that uses Begin_roots often registers a variable just before it sets it. So a local root is
 * judged by what it holds, and not by whether it was set. */
static void check_local(const struct ta_stub_call *call, const struct caml__roots_block *roots,
                        const value *place) {
  const enum ta_flaw flaw = flaw_in_root((ta_word)*place, true);
  if (flaw == TA_NO_FLAW)
    return;
  const uintptr_t owner = ta_trace_owner_of(roots);
  report_contents(place, flaw,
                  owner != 0 && !ta_is_runtime_code(owner)
                      ? owner
                      : ta_caught_in_the_act(TA_BAD_ROOT, call->function).culprit);
}

enum list { WHOLE, BROKEN, RING };

/* Each block of the stub's local roots must lie in a live frame. A later function may have linked
 * its own to one that was left, and have written over that. */
static enum list state_of_list(const struct ta_stub_call *call) {
  const struct caml__roots_block *const low = __builtin_frame_address(0);
  const struct caml__roots_block *const high = (const void *)call->return_slot;
  size_t room = ((uintptr_t)high - (uintptr_t)low) / sizeof *low;
  for (const struct caml__roots_block *roots = Caml_state->local_roots;
       roots != NULL && roots != call->local_roots; roots = roots->next) {
    if (roots < low || roots >= high ||
        (size_t)roots->ntables > sizeof roots->tables / sizeof *roots->tables)
      return BROKEN;
    if (room-- == 0)
      return RING;
  }
  return WHOLE;
}

TA_COLD static void report_ring(const struct ta_stub_call *call) {
  const uintptr_t owner = ta_trace_owner_of(Caml_state->local_roots);
  ta_found((struct ta_finding){.fault = TA_ROOT_REGISTERED_TWICE,
                               .culprit = owner != 0 ? owner : call->function},
           "the same local roots were registered again: CAMLlocal is in a loop, or an earlier call "
           "of this function left without CAMLreturn");
  Caml_state->local_roots = (struct caml__roots_block *)call->local_roots;
}

void ta_roots_check_contents(void) {
  const struct ta_stub_call *call = ta_lock_is_held() ? ta_stub_current() : NULL;
  if (call == NULL)
    return;
  ta_memcheck_mute();
  const enum list list = state_of_list(call);
  if (list == BROKEN)
    report_left();
  else if (list == RING)
    report_ring(call);
  each_local_root(call, check_local);
  ta_global_roots_check(call, false);
  ta_memcheck_unmute();
}

static void sight(const struct ta_stub_call *call, const struct caml__roots_block *roots,
                  const value *place) {
  (void)roots;
  if (!ta_memcheck_is_undefined(place))
    ta_sightings_add(call->sightings, (ta_word)*place, false);
}

void ta_roots_sight(value other) {
  const struct ta_stub_call *call = ta_stub_current();
  if (call == NULL || !ta_sightings_have_room(call->sightings))
    return;
  ta_sightings_add(call->sightings, (ta_word)other, false);
  if (state_of_list(call) == WHOLE)
    each_local_root(call, sight);
}
