#include "integration/ocaml5/checker/major/roots.h"

#include "checker/finding.h"
#include "integration/common/checker/checker.h"
#include "integration/common/checker/host.h"
#include "integration/common/checker/naked.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stale.h"
#include "integration/common/checker/stubs/recent.h"

#include <inttypes.h>

static void check_root(value root, const volatile value *place) {
  if (ta_is_stale((ta_word)root)) {
    const bool returned = (ta_word)root == ta_checker.stale_result;
    ta_report_stale((ta_word)root,
                    returned ? ta_checker.stale_result_of
                             : ta_recent_given((ta_word)root, (ta_word)root, true),
                    "is in a root");
  } else if (ta_is_naked((ta_word)root)) {
    ta_found((struct ta_finding){.fault = TA_NAKED_POINTER,
                                 .culprit = ta_recent_returned((ta_word)root),
                                 .inferred = true},
             "the root at %p holds %#" PRIxPTR, (const void *)place, (ta_word)root);
  }
}

static void check_own_root(void *unused, value root, volatile value *place) {
  (void)unused;
  check_root(root, place);
}

void ta_check_global_roots(void) {
  ta_host_each_global_root(check_root);
}

void ta_check_domain_roots(void) {
  caml_do_roots(check_own_root, 0, NULL, Caml_state, false);
}
