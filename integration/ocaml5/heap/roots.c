/* How a copy reads the roots, the fibers and the ephemerons of OCaml 5. */
#include "integration/common/heap/globals.h"
#include "integration/common/heap/stacks.h"
#include "integration/ocaml5/heap/domains.h"
#include "timer/heap/process.h"

/* Each fiber has handlers for a value, an exception and an effect. */
enum { HANDLERS = 3 };

static TA_ARRAY(caml_domain_state *) domains;
static TA_ARRAY(uintptr_t) scanned;

const frame_descr *ta_heap_descriptor(uintptr_t address) {
  return caml_find_frame_descr(caml_get_frame_descrs(), address);
}

unsigned ta_heap_frame_word(const frame_descr *descriptor) {
  return descriptor->frame_data;
}

int ta_heap_line(const struct caml_loc_info *location) {
  return location->loc_start_lnum;
}

/* Static data has a colour of its own. */
uintptr_t ta_host_block(uintptr_t field) {
  if (Is_long((value)field) || field == 0)
    return 0;
  const uintptr_t block = ta_heap_whole_block(field);
  return Has_status_hd(Hd_val((value)block), NOT_MARKABLE) ? 0 : block;
}

static void collect(void *unused, value field, volatile value *place) {
  (void)unused, (void)place;
  TA_PUSH(scanned, (uintptr_t)field);
}

static struct ta_fields scan(struct stack_info *fiber, value *registers) {
  scanned.count = 0;
  caml_scan_stack(collect, 0, NULL, fiber, registers);
  return (struct ta_fields){scanned.items, scanned.items + scanned.count};
}

/* The runtime's scan gives the values in order, and each descriptor says how many are its own. */
static const uintptr_t *walk_native(struct stack_info *fiber, enum ta_root_kind kind,
                                    const uintptr_t *next) {
  char *top = ta_top_of_fiber(fiber);
  uintnat address = top == NULL ? 0 : (uintnat)Saved_return_address(top);
  for (const frame_descr *frame;
       top != NULL &&
       (frame = caml_next_frame_descriptor(caml_get_frame_descrs(), &address, &top, fiber));) {
    ta_stack_frame((uintptr_t)frame, kind);
    for (size_t i = 0; i < frame->num_live; i++)
      ta_stack_value((value)*next++);
  }
  return next + HANDLERS;
}

static void walk(struct stack_info *fiber, value *registers) {
  const uintptr_t *next = ta_is_native() ? scan(fiber, registers).start : NULL;
  for (; fiber != NULL; fiber = Stack_parent(fiber)) {
    const enum ta_root_kind kind = Stack_parent(fiber) == NULL ? TA_ROOT_FRAME : TA_ROOT_FIBER;
    if (ta_is_native())
      next = walk_native(fiber, kind, next);
    else
      ta_stack_bytecode(fiber->sp, Stack_high(fiber), kind);
    ta_stack_value(Stack_handle_value(fiber));
    ta_stack_value(Stack_handle_exception(fiber));
    ta_stack_value(Stack_handle_effect(fiber));
  }
}

bool ta_heap_is_fiber(value block) {
  return Tag_val(block) == Cont_tag;
}

/* NULL once the continuation has been resumed. */
static struct stack_info *fiber_of(value block) {
  return Ptr_val(Field(block, 0));
}

struct ta_fields ta_heap_fiber_fields(value block) {
  return scan(fiber_of(block), NULL);
}

uint64_t ta_heap_fiber_bytes(value block) {
  uint64_t bytes = 0;
  for (const struct stack_info *fiber = fiber_of(block); fiber != NULL; fiber = Stack_parent(fiber))
    bytes += (uintptr_t)(fiber->handler + 1) - (uintptr_t)fiber;
  return bytes;
}

size_t ta_host_fiber_stack(uintptr_t block, uintptr_t *frames, size_t most) {
  walk(fiber_of((value)block), NULL);
  return ta_stack_take_frames(frames, most);
}

static void add_thread(scanning_action action, scanning_action_flags flags, void *context,
                       struct caml__roots_block *locals, struct stack_info *fiber,
                       value *registers) {
  (void)action, (void)flags, (void)context;
  walk(fiber, registers);
  ta_stack_add_roots(locals);
}

static void add_other(void *text, value field, volatile value *place) {
  (void)place;
  ta_globals_add_other(field, text);
}

static void add_finaliser(void *unused, value field, volatile value *place) {
  (void)unused, (void)place;
  ta_globals_add_finaliser(field);
}

/* The runtime shows the registered roots, and then the modules, of which the first is static. */
static void add_global(void *has_reached_modules, value field, volatile value *place) {
  (void)field;
  bool *const is_field = has_reached_modules;
  if (!*is_field && ta_is_native()) {
    value *const *unit = caml_globals;
    while (**unit == 0 || Wosize_val(**unit) == 0)
      unit++;
    *is_field = (value)place == **unit;
  }
  if (*is_field)
    ta_globals_add_field(place);
  else
    ta_globals_add_registered(place);
}

static void list_domains(void) {
  for (int i = 0; i < ta_heap_stopped.count; i++)
    TA_PUSH(domains, ta_heap_stopped.states[i]);
  for (int i = 0; ta_heap_stopped.count == 0 && i < ta_heap_domain_end; i++)
    if (ta_heap_domains[i].state != NULL)
      TA_PUSH(domains, ta_heap_domains[i].state);
}

struct ta_host_facts ta_host_open(enum ta_stacks stacks) {
  struct ta_host_facts facts = {OCAML_VERSION_STRING, ta_is_native() ? NULL : caml_params->exe_name,
                                0};
  const caml_domain_state *const own = caml_state;
  const scan_roots_hook hook = caml_scan_roots_hook;
  ta_heap_is_copy = true;
  ta_stack_replace_scanner((uintptr_t)caml_do_local_roots, (uintptr_t)add_thread);
  list_domains();
  ta_globals_start();
  for (size_t i = 0; i < domains.count; i++) {
    caml_domain_state *const state = caml_state = domains.items[i];
    facts.heap_bytes += caml_heap_size(state->shared_heap) +
                        ta_process_resident_part(state->young_start, state->young_end);
    ta_globals_describe(&state->dls_root, "domain-local storage (Domain.DLS)");
    if (stacks == TA_ALL_STACKS || (stacks == TA_OWN_STACKS && state == own)) {
      add_thread(NULL, 0, NULL, state->local_roots, state->current_stack, state->gc_regs);
      if (hook != NULL)
        hook(add_other, 0, TA_HOOK_ROOTS, state);
    }
    caml_final_do_roots(add_finaliser, 0, NULL, state, false);
    caml_memprof_scan_roots(add_other, 0, TA_PROFILER_ROOTS, state, false);
  }
  caml_scan_global_roots(add_global, &(bool){false});
  ta_heap_check_compactions();
  return facts;
}

void ta_host_each_ephemeron(void (*visit)(uintptr_t block, struct ta_fields fields)) {
  for (size_t i = 0; i < domains.count; i++) {
    ta_globals_each_ephemeron(domains.items[i]->ephe_info->todo, visit);
    ta_globals_each_ephemeron(domains.items[i]->ephe_info->live, visit);
  }
}
