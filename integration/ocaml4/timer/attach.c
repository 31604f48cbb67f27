/* The timer's entry point on OCaml 4. */
#include "integration/common/timer/start.h"
#include "integration/ocaml4/timer/chunks.h"
#include "integration/ocaml4/timer/figures.h"
#include "integration/ocaml4/timer/hooks.h"
#include "integration/ocaml4/timer/internals.h"
#include "integration/ocaml4/timer/intervals.h"
#include "integration/ocaml4/timer/probe.h"
#include "timer/recorder.h"
#include "timer/system.h"
#include "timer/walk.h"

static bool has_started(void) {
  return Caml_state != NULL && Caml_state->stat_heap_wsz + Caml_state->stat_top_heap_wsz != 0;
}

static void on_fork(void) {
  ta_timer_forget();
  if (!has_started())
    return;
  ta_figures_forget();
  ta_probe_forget();
  ta_walk_forget();
}

static void on_process_exit(void) {
  /* The heap can be walked only if no other thread can be changing it, and if the runtime has not
   * freed it, as it does under OCAMLRUNPARAM=c. */
  if (has_started() && ta_hooks_finish() && ta_is_only_thread() && !caml_cleanup_on_exit)
    ta_chunks_survey_at_exit(ta_interval_start_at());
}

const char *treealloc_attach(const struct ta_attachment *attachment) {
  static struct ta_recorded_runtime runtime = {.on_fork = on_fork, .on_exit = on_process_exit};
  if (!ta_timer_start(attachment, &runtime))
    return NULL;
  ta_walk_prepare(attachment->folder,
                  (struct ta_header_layout){TA_WOSIZE_SHIFT, TA_COLOUR_MASK, TA_BLUE});
  ta_hooks_install();
  return NULL;
}
