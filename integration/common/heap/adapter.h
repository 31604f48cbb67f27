/* What the shared part of the adapter of `treealloc heap` needs from each family, beyond family.h.
 *
 * The runtime tells its own profiler, Gc.Memprof, of every allocation and collection that we need
 * to see. Each family's hooks.c has those calls patched to reach us first, and passes them on. So
 * the profiler stays free for the program, and no OCaml code of ours runs. */
#ifndef TREEALLOC_INTEGRATION_COMMON_HEAP_ADAPTER_H
#define TREEALLOC_INTEGRATION_COMMON_HEAP_ADAPTER_H

#include "integration/common/family.h"
#include "timer/heap/host.h"
#include "timer/heap/samples.h"

#pragma GCC visibility push(default)
#include <caml/backtrace.h>
#include <caml/backtrace_prim.h>
#include <caml/bigarray.h>
#include <caml/finalise.h>
#include <caml/fix_code.h>
#include <caml/weak.h>

/* Only the bytecode runtime has the first three, and only the native one the last. */
extern value caml_global_data;
extern value *caml_globals[];
#pragma weak caml_start_code
#pragma weak caml_code_size
#pragma weak caml_global_data
#pragma weak caml_globals
#pragma GCC visibility pop

/* In the program. */

/* Sets the runtime's hooks, before the runtime starts. */
void ta_heap_install_hooks(void);

/* The sampler of the calling thread's domain. */
struct ta_sampler *ta_heap_sampler(void);

bool ta_heap_is_young(value block);

/* Whose stacks can be read if this thread takes a snapshot without stopping the others. */
enum ta_stacks ta_heap_stacks_at_exit(void);

/* In a copy. */

/* The descriptor of the native call that returns to `address`, or NULL. */
const frame_descr *ta_heap_descriptor(uintptr_t address);

/* The descriptor's size, with its flags in the two lowest bits. */
unsigned ta_heap_frame_word(const frame_descr *descriptor);

int ta_heap_line(const struct caml_loc_info *location);

/* Whether a block is a continuation. If so, these two give the values on its stacks, and their
 * size. */
bool ta_heap_is_fiber(value block);
struct ta_fields ta_heap_fiber_fields(value block);
uint64_t ta_heap_fiber_bytes(value block);

/* The shared part defines these for the families. */

/* Call when a custom block has been made that declares `bytes` outside the heap, or none. */
void ta_heap_note_custom(value block, uint64_t bytes);

/* The place of a young block after a minor collection, or 0 if it has died. */
uintptr_t ta_heap_forward(uintptr_t block);

/* The start of the block that `field` points to or into. */
static inline uintptr_t ta_heap_whole_block(uintptr_t field) {
  return Tag_val((value)field) == Infix_tag ? field - Infix_offset_val((value)field) : field;
}

/* The patches that both families need. */
#define TA_HEAP_SHARED_PATCHES                                                                     \
  {"caml_alloc_custom", "treealloc_alloc_custom", 0, NULL}, {                                      \
    "caml_shutdown", "treealloc_shutdown", 0, NULL                                                 \
  }

#endif
