/* How a copy reads the heap's extent, the roots and the ephemerons of OCaml 4. */
#define TARGET_amd64 /* for the layout of frames; only there can the runtime be patched */

#include "integration/common/heap/globals.h"
#include "integration/common/heap/stacks.h"
#include "timer/heap/process.h"

#pragma GCC visibility push(default)
#include <caml/sys.h>

/* Each kind of runtime has only its own. */
void caml_do_local_roots_nat(scanning_action action, char *top, uintnat address, value *registers,
                             struct caml__roots_block *locals) __attribute__((weak));
#pragma weak caml_do_local_roots_byt
#pragma weak caml_frame_descriptors
#pragma weak caml_frame_descriptors_mask
#pragma GCC visibility pop

/* A descriptor with this size marks where C code has called OCaml. */
enum { CALLBACK_FRAME = 0xFFFF, FRAME_FLAGS = 3 };

static TA_ARRAY(struct span { uintptr_t start, bytes; }) chunks; /* in order of address */
static struct ta_table listed;                                   /* the places of roots so far */

const frame_descr *ta_heap_descriptor(uintptr_t address) {
  for (uintnat i = Hash_retaddr(address);; i = (i + 1) & caml_frame_descriptors_mask)
    if (caml_frame_descriptors[i] == NULL || caml_frame_descriptors[i]->retaddr == address)
      return caml_frame_descriptors[i];
}

unsigned ta_heap_frame_word(const frame_descr *descriptor) {
  return descriptor->frame_size;
}

int ta_heap_line(const struct caml_loc_info *location) {
  return location->loc_lnum;
}

/* OCaml 4 has no fibers. */
bool ta_heap_is_fiber(value block) {
  (void)block;
  return false;
}

struct ta_fields ta_heap_fiber_fields(value block) {
  (void)block;
  return (struct ta_fields){NULL, NULL};
}

uint64_t ta_heap_fiber_bytes(value block) {
  (void)block;
  return 0;
}

size_t ta_host_fiber_stack(uintptr_t block, uintptr_t *frames, size_t most) {
  (void)block;
  return ta_stack_take_frames(frames, most);
}

/* A field may point anywhere, and a runtime without naked pointers has no table of pages. */
static bool is_in_chunk(uintptr_t address) {
  static struct span latest;
  if (address - latest.start < latest.bytes)
    return true;
  size_t low = 0;
  for (size_t count = chunks.count; count > 1; count -= count / 2)
    low += chunks.items[low + count / 2].start <= address ? count / 2 : 0;
  latest = chunks.items[low];
  return address - latest.start < latest.bytes;
}

uintptr_t ta_host_block(uintptr_t field) {
  return Is_block((value)field) && (is_in_chunk(field) || Is_young((value)field))
             ? ta_heap_whole_block(field)
             : 0;
}

static void add_native_thread(scanning_action action, char *top, uintnat address, value *registers,
                              struct caml__roots_block *locals) {
  (void)action;
  while (top != NULL) {
    const frame_descr *const frame = ta_heap_descriptor(address);
    if (frame->frame_size == CALLBACK_FRAME) {
      const struct caml_context outer = *Callback_link(top);
      top = outer.bottom_of_stack;
      address = outer.last_retaddr;
      registers = outer.gc_regs;
      continue;
    }
    ta_stack_frame((uintptr_t)frame, TA_ROOT_FRAME);
    const unsigned short *const live = frame->live_ofs;
    for (size_t i = 0; i < frame->num_live; i++)
      ta_stack_value(live[i] % 2 != 0 ? registers[live[i] / 2] : *(value *)(top + live[i]));
    top += frame->frame_size & ~FRAME_FLAGS;
    address = (uintnat)Saved_return_address(top);
  }
  ta_stack_add_roots(locals);
}

static void add_bytecode_thread(scanning_action action, value *low, value *high,
                                struct caml__roots_block *locals) {
  (void)action;
  ta_stack_bytecode(low, high, TA_ROOT_FRAME);
  ta_stack_add_roots(locals);
}

static void add_threads(void) {
  const caml_domain_state *const state = Caml_state;
  if (ta_is_native()) {
    ta_stack_replace_scanner((uintptr_t)caml_do_local_roots_nat, (uintptr_t)add_native_thread);
    add_native_thread(NULL, state->bottom_of_stack, state->last_return_address, state->gc_regs,
                      state->local_roots);
  } else {
    ta_stack_replace_scanner((uintptr_t)caml_do_local_roots_byt, (uintptr_t)add_bytecode_thread);
    add_bytecode_thread(NULL, state->extern_sp, state->stack_high, state->local_roots);
  }
}

static bool is_new(const value *place) {
  return (*ta_table_at(&listed, (struct ta_key){.a = (uintptr_t)place}))++ == 0;
}

static void add_hooked(value field, value *place) {
  (void)place;
  ta_globals_add_other(field, TA_HOOK_ROOTS);
}

static void add_profiled(value field, value *place) {
  if (is_new(place))
    ta_globals_add_other(field, TA_PROFILER_ROOTS);
}

static void add_finaliser(value field, value *place) {
  if (is_new(place))
    ta_globals_add_finaliser(field);
}

static void add_registered(value field, value *place) {
  (void)field;
  if (is_new(place))
    ta_globals_add_registered(place);
}

static void add_field(value field, value *place) {
  (void)field;
  if (is_new(place))
    ta_globals_add_field(place);
}

/* Only the runtime's whole scan shows the modules that Dynlink has loaded. They are what is left of
 * it when the stacks are hidden and the other roots have been listed. */
static void add_modules(void) {
  Caml_state->bottom_of_stack = NULL;
  Caml_state->local_roots = NULL;
  caml_scan_roots_hook = NULL;
  caml_do_roots(add_field, true);
}

struct ta_host_facts ta_host_open(enum ta_stacks stacks) {
  struct ta_host_facts facts = {
      OCAML_VERSION_STRING, ta_is_native() ? NULL : caml_exe_name,
      ta_process_resident_part(Caml_state->young_start, Caml_state->young_end)};
  for (const char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk)) {
    TA_PUSH(chunks, (struct span){(uintptr_t)chunk, Chunk_size(chunk)});
    facts.heap_bytes += ta_process_resident_part(chunk, chunk + Chunk_size(chunk));
  }
  ta_globals_start();
  if (stacks != TA_NO_STACKS) {
    add_threads();
    if (caml_scan_roots_hook != NULL)
      caml_scan_roots_hook(add_hooked);
  }
  caml_scan_global_roots(add_registered);
  caml_final_do_roots(add_finaliser);
  caml_memprof_do_roots(add_profiled);
  if (ta_is_native())
    add_modules();
  return facts;
}

void ta_host_each_ephemeron(void (*visit)(uintptr_t block, struct ta_fields fields)) {
  ta_globals_each_ephemeron(caml_ephe_list_head, visit);
}
