#include "integration/common/checker/stubs/roots.h"

#include "checker/finding.h"
#include "integration/common/checker/old.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/family.h"

/* If no stub is running, the roots were left by a function whose return we did not see, and no
 * culprit can be named. */
void ta_roots_check_left(const void *frame) {
  if (!ta_lock_is_held())
    return;
  const void *roots = Caml_state->local_roots;
  if (roots == NULL || roots >= frame)
    return;
  const struct ta_stub_call *call = ta_stub_current();
  struct ta_finding finding = ta_caught_in_the_act(TA_LOCAL_ROOTS_LEFT, 0);
  finding.culprit = call == NULL ? 0 : finding.culprit;
  ta_found(finding, "local roots are still registered in a frame that has returned: %s",
           call == NULL ? "suspect the last [@@noalloc] external that ran"
                        : "suspect the functions that this one has just called");
  Caml_state->local_roots = call == NULL ? NULL : (struct caml__roots_block *)call->local_roots;
}

static void check_root(const struct ta_stub_call *call, value root) {
  const ta_word block = (ta_word)Extract_exception(root);
  if (Is_exception_result(root) &&
      (ta_area_holds((void *)block) || ta_major_block_of_value(block) != NULL))
    ta_found(ta_caught_in_the_act(TA_EXCEPTION_IN_ROOT, call->function),
             "the runtime was called while a local root held the exception result of a callback");
}

void ta_roots_check_contents(void) {
  const struct ta_stub_call *call = ta_lock_is_held() ? ta_stub_current() : NULL;
  if (call == NULL)
    return;
  for (const struct caml__roots_block *roots = Caml_state->local_roots;
       roots != NULL && roots != call->local_roots; roots = roots->next)
    for (intnat i = 0; i < roots->ntables * roots->nitems; i++)
      check_root(call, roots->tables[i / roots->nitems][i % roots->nitems]);
}
