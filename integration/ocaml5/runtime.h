/* The one way in which our code includes OCaml 5's headers. It also declares what they leave out,
 * and asserts the layouts that we rely on. configure compiles this file, so an OCaml whose layouts
 * differ is refused, with the cause. */
#ifndef TREEALLOC_INTEGRATION_OCAML5_RUNTIME_H
#define TREEALLOC_INTEGRATION_OCAML5_RUNTIME_H

#include "alloc/block.h"

#include <assert.h> /* 5.5's sizeclasses.h uses static_assert, and does not include this */

#define CAML_NAME_SPACE
#define CAML_INTERNALS
#ifdef __x86_64__
#define TARGET_amd64 /* for the layout of frames, which only the checker needs */
#endif
#pragma GCC visibility push(default)
#include <caml/address_class.h>
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/codefrag.h>
#include <caml/custom.h>
#include <caml/domain.h>
#include <caml/exec.h>
#include <caml/fail.h>
#include <caml/fiber.h>
#include <caml/frame_descriptors.h>
#include <caml/gc.h>
#include <caml/globroots.h>
#include <caml/intext.h>
#include <caml/major_gc.h>
#include <caml/memory.h>
#include <caml/memprof.h>
#include <caml/minor_gc.h>
#include <caml/platform.h>
#include <caml/roots.h>
#include <caml/runtime_events.h>
#include <caml/shared_heap.h>
#include <caml/signals.h>
#include <caml/sizeclasses.h>
#include <caml/stack.h>
#include <caml/startup.h>
#include <caml/startup_aux.h>
#include <caml/version.h>

extern atomic_uintnat caml_compactions_count;
extern char caml_globals_map[];

/* Gc.control's space_overhead. */
#if OCAML_VERSION_MINOR >= 4
extern atomic_uintnat caml_percent_free;
#else
extern uintnat caml_percent_free;
#endif

/* Only the debug runtime has this, so it tells that one from the others. */
void caml_failed_assert(char *expression, char *file, int line) __attribute__((weak));

#pragma weak caml_get_frame_descrs
#pragma GCC visibility pop

#include "integration/common/symbols.h"

#ifdef WITH_THREAD_SANITIZER
#error "an OCaml configured with --enable-tsan is not supported"
#endif
_Static_assert(OCAML_VERSION_MAJOR == 5, "needs OCaml 5");
_Static_assert(HEADER_RESERVED_BITS == 0, "headers have no reserved bits");
_Static_assert(HEADER_WOSIZE_SHIFT == TA_WOSIZE_SHIFT && HEADER_COLOR_MASK == TA_COLOUR_MASK &&
                   Custom_tag == TA_CUSTOM_TAG && Abstract_tag == TA_ABSTRACT_TAG,
               "alloc/block.h has the runtime's header layout");
_Static_assert(offsetof(struct custom_operations, finalize) ==
                   offsetof(struct ta_custom_operations, finalise),
               "alloc/block.h knows where a finaliser is");
_Static_assert((POOL_WSIZE & (POOL_WSIZE - 1)) == 0 && POOL_WSIZE >= 512,
               "a pool's size is a power of two, and a page at least");

enum { TA_FORBIDS_NAKED_POINTERS = true };

#endif
