#include "integration/common/checker/checker.h"

#include "alloc/options/options.h"
#include "checker/debugger.h"
#include "checker/finding.h"
#include "checker/folder.h"
#include "checker/history.h"
#include "checker/image.h"
#include "checker/memcheck.h"
#include "checker/memcheck_log.h"
#include "checker/restart.h"
#include "checker/suppressions.h"
#include "integration/common/checker/access.h"
#include "integration/common/checker/collector.h"
#include "integration/common/checker/crash.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/sanitizer.h"
#include "integration/common/checker/stubs/hooks.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/trace.h"
#include "integration/common/checker/trap.h"
#include "integration/common/checker/young/blocks.h"
#include "integration/common/family.h"

#include <errno.h>
#include <stdlib.h>

struct ta_checker ta_checker;

/* `treealloc check` searches an executable for this text, to learn whether it holds the checker. */
TA_SHARED const char treealloc_check_marker[] = "treealloc-check-runtime-1";

/* The last check. It is skipped if exit was called without the runtime lock or during a
 * collection, because the heap cannot be walked then. */
static void check_at_exit(void) {
  if (!ta_lock_is_held())
    return;
  ta_access_poll();
  if (ta_checker.shut_down || ta_collector.depth != 0)
    return;
  ta_memcheck_mute();
  ta_young_check_all();
  if (ta_domain_is_alone())
    ta_full_check(false);
  ta_memcheck_unmute();
}

/* This part of the start is a constructor, because the runtime makes its minor heap, which needs
 * the options and the history, before the family can call ta_checker_start. glibc gives a
 * constructor the arguments of main. */
__attribute__((constructor(101))) static void start(int argc, char **argv) {
  (void)argc;
  const int saved_errno = errno;
  const char *const folder = ta_folder_find();
  ta_checker.options = ta_options_read(ta_suppress);
  ta_image_start();
  ta_restart_or_join(folder, argv);
  ta_debugger_start(folder != NULL);
  ta_report_start((struct ta_report_settings){.argv = argv,
                                              .stress = ta_checker.options.stress != 0,
                                              .keep_going = ta_checker.options.keep_going != 0,
                                              .seed = ta_checker.options.seed});
  ta_history_start();
  ta_memcheck_log_start();
  ta_sanitizer_start();
  if (ta_checker.options.stress != 0)
    ta_crash_start();
  errno = saved_errno;
}

void ta_checker_start(void) {
  ta_trace_start();
  ta_hook_noalloc_calls();
  ta_lock_start();
  ta_trap_install();
  atexit(check_at_exit);
}
