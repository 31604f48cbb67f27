/* The module of `treealloc run`: when it takes the free list over.
 *
 * The runtime sets its pointers as it starts, after any constructor, so we wait for a hook. The
 * first blocking section comes when Stdlib opens its channels, before the program can touch any
 * hook. From then on none is needed, except to come back after a change of policy has restored the
 * stock pointers. The hook for scanning roots sees that compaction, and libraries take care to
 * chain it; the hook at the start of a sweep is a second chance. */
#include "alloc/options/options.h"
#include "integration/ocaml4/adopt/layout.h"
#include "integration/ocaml4/adopt/takeover.h"
#include "integration/ocaml4/backend.h"
#include "integration/preload/module.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Only a program that was linked with one of our runtimes has it. */
#pragma weak treealloc_tree

static const struct ta_attachment *command;
static bool wants_stats, adopted, abandoned;
static void (*next_blocking_hook)(void);
static void (*next_roots_hook)(scanning_action action);
static void (*next_sweep_hook)(void);

void ta_takeover_abandon(const char *reason) {
  abandoned = true;
  command->refuse(command, reason);
}

static void adopt(void) {
  if (abandoned || ta_takeover_holds())
    return;
  const char *const flaw = ta_layout_check();
  if (flaw != NULL) {
    ta_takeover_abandon(flaw);
    return;
  }
  adopted = true;
  ta_takeover_begin();
}

static void on_blocking(void) {
  if (caml_heap_start != NULL && !adopted) {
    adopt();
    if (caml_enter_blocking_section_hook == on_blocking)
      caml_enter_blocking_section_hook = next_blocking_hook;
  }
  next_blocking_hook();
}

static void on_roots(scanning_action action) {
  /* A compaction's headers cannot be walked, and a stranger's scan may come at any moment. */
  if (action == caml_oldify_one || action == caml_darken)
    adopt();
  else if (action == caml_invert_root && adopted && !abandoned && !ta_takeover_holds())
    ta_takeover_resume();
  if (next_roots_hook != NULL)
    next_roots_hook(action);
}

static void on_sweep(void) {
  adopt();
  if (next_sweep_hook != NULL)
    next_sweep_hook();
}

static void on_exit_of_process(void) {
  if (adopted && !abandoned && !ta_takeover_holds())
    ta_takeover_abandon("it overwrote the runtime's hooks, and then changed the allocation policy");
  if (wants_stats)
    fprintf(stderr, TA_STATS_FORMAT "\n", ta_takeover_holds() ? ta_takeover_allocator() : "stock",
            ta_takeover_allocations());
}

const char *treealloc_attach(const struct ta_attachment *attachment) {
  if (treealloc_tree != NULL)
    return NULL;
  command = attachment;
  wants_stats = ta_options_read(NULL).stats != 0;
  next_blocking_hook = caml_enter_blocking_section_hook;
  caml_enter_blocking_section_hook = on_blocking;
  next_roots_hook = caml_scan_roots_hook;
  caml_scan_roots_hook = on_roots;
  next_sweep_hook = caml_major_gc_hook;
  caml_major_gc_hook = on_sweep;
  atexit(on_exit_of_process);
  return NULL;
}
