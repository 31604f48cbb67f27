/* The module of `treealloc run` on OCaml 4. This file decides when to take over the runtime's free
 * list; takeover.h says how.
 *
 * The runtime allocates through function pointers, caml_fl_p_*. It sets them as it starts, which is
 * after this module is loaded, so we cannot set them at load time and wait for a hook instead. The
 * hook for blocking sections is first called when Stdlib opens its channels: the heap exists by
 * then, and the program has had no chance to replace a hook.
 *
 * After that, a hook is needed only if the program changes allocation_policy, which restores the
 * stock pointers and compacts the heap. The hook for scanning roots is called during that
 * compaction, and libraries that set it take care to call the previous one. In case one does not,
 * we also try from the hook at the start of each sweep. */
#include "alloc/options/options.h"
#include "integration/ocaml4/adopt/layout.h"
#include "integration/ocaml4/adopt/takeover.h"
#include "integration/ocaml4/backend.h"
#include "integration/preload/module.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Defined only in a program that was linked with one of our runtimes, and so needs no adopting. */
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
  /* The action tells who is scanning. A minor collection and the marker leave the heap in a state
   * that can be walked, so it can be adopted. The compactor has overwritten the headers, so then we
   * only put our pointers back. Any other action is some library's own scan, at a moment of which
   * we know nothing. */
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
  const struct ta_options options = ta_options_read(NULL);
  wants_stats = options.stats != 0;
  ta_takeover_slices(options.brisk_marking != 0);
  next_blocking_hook = caml_enter_blocking_section_hook;
  caml_enter_blocking_section_hook = on_blocking;
  next_roots_hook = caml_scan_roots_hook;
  caml_scan_roots_hook = on_roots;
  next_sweep_hook = caml_major_gc_hook;
  caml_major_gc_hook = on_sweep;
  atexit(on_exit_of_process);
  return NULL;
}
