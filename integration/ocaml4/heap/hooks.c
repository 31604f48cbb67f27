/* The calls of OCaml 4's runtime that `treealloc heap` intercepts. Each is passed on. */
#include "integration/common/heap/young.h"
#include "integration/common/patch/patch.h"
#include "timer/heap/schedule.h"

#include <stdatomic.h>

TA_SHARED __typeof__(caml_memprof_renew_minor_sample) treealloc_renew_sample;
TA_SHARED __typeof__(caml_update_young_limit) treealloc_update_young_limit;
TA_SHARED __typeof__(caml_memprof_track_young) treealloc_track_young;
TA_SHARED __typeof__(caml_memprof_track_alloc_shr) treealloc_track_old;
TA_SHARED __typeof__(caml_memprof_track_custom) treealloc_track_custom;
TA_SHARED __typeof__(caml_memprof_track_interned) treealloc_track_unmarshalled;
TA_SHARED __typeof__(caml_memprof_minor_update) treealloc_after_minor;
TA_SHARED __typeof__(caml_memprof_update_clean_phase) treealloc_after_marking;
TA_SHARED __typeof__(caml_memprof_invert_tracked) treealloc_invert;
TA_SHARED __typeof__(caml_memprof_handle_postponed_exn) treealloc_run_callbacks;

const struct ta_patch ta_patches[TA_MOST_PATCHES] = {
    {"caml_memprof_renew_minor_sample", "treealloc_renew_sample", 3, NULL},
    {"caml_update_young_limit", "treealloc_update_young_limit", 3, NULL},
    {"caml_memprof_track_young", "treealloc_track_young", 1, NULL},
    {"caml_memprof_track_alloc_shr", "treealloc_track_old", 1, NULL},
    {"caml_memprof_track_custom", "treealloc_track_custom", 1, NULL},
    {"caml_memprof_track_interned", "treealloc_track_unmarshalled", 1, NULL},
    {"caml_memprof_minor_update", "treealloc_after_minor", 1, NULL},
    {"caml_memprof_update_clean_phase", "treealloc_after_marking", 1, NULL},
    {"caml_memprof_invert_tracked", "treealloc_invert", 1, NULL},
    {"caml_memprof_handle_postponed_exn", "treealloc_run_callbacks", 1, NULL},
    TA_HEAP_SHARED_PATCHES,
};

static struct ta_young young;
static atomic_bool has_started;

static struct ta_minor_heap minor_heap(void) {
  return (struct ta_minor_heap){Caml_state->young_alloc_start, &Caml_state->young_ptr,
                                &caml_memprof_young_trigger};
}

/* The patches are all that OCaml 4 needs. */
void ta_heap_install_hooks(void) {
}

struct ta_sampler *ta_heap_sampler(void) {
  return &young.sampler;
}

bool ta_heap_is_young(value block) {
  return Is_young(block);
}

void treealloc_update_young_limit(void) {
  ta_young_arm(&young, minor_heap(), false);
  caml_update_young_limit();
}

/* The runtime's function ends by updating the limit, and so has come to the one above. */
void treealloc_renew_sample(void) {
  young.installed = NULL;
  caml_memprof_renew_minor_sample();
  caml_memprof_young_trigger = young.theirs;
  ta_young_arm(&young, minor_heap(), true);
  caml_update_young_limit();
  has_started = true;
}

void treealloc_track_young(uintnat wosize, int is_from_ocaml, int count, unsigned char *lengths) {
  ta_young_passed(&young, minor_heap(),
                  (struct ta_allocation){wosize, is_from_ocaml, count, lengths},
                  caml_memprof_track_young);
  caml_update_young_limit();
}

void treealloc_track_old(value block) {
  ta_sample_block(&young.sampler, (uintptr_t)block, false, Whsize_val(block));
  caml_memprof_track_alloc_shr(block);
}

void treealloc_track_custom(value block, mlsize_t bytes) {
  ta_heap_note_custom(block, bytes);
  caml_memprof_track_custom(block, bytes);
}

void treealloc_track_unmarshalled(header_t *start, header_t *end) {
  const bool is_young = Is_young(Val_hp(start));
  for (const header_t *header = start; header < end; header += Whsize_hd(*header))
    ta_sample_block(&young.sampler, (uintptr_t)(header + 1), is_young, Whsize_hd(*header));
  caml_memprof_track_interned(start, end);
}

void treealloc_after_minor(void) {
  ta_samples_after_minor(&young.sampler, ta_heap_forward);
  caml_memprof_minor_update();
}

static bool is_white(uintptr_t block) {
  return Is_white_val((value)block);
}

void treealloc_after_marking(void) {
  ta_samples_after_marking(is_white);
  caml_memprof_update_clean_phase();
}

static void invert(uintptr_t *place, void *unused) {
  (void)unused;
  caml_invert_root((value)*place, (value *)place);
}

void treealloc_invert(void) {
  ta_samples_move(invert, NULL);
  caml_memprof_invert_tracked();
}

/* The runtime calls this where it may run OCaml code, so every block is whole. */
value treealloc_run_callbacks(void) {
  if (ta_schedule_is_due())
    ta_schedule_serve();
  return caml_memprof_handle_postponed_exn();
}

bool ta_host_interrupt(void) {
  if (has_started)
    caml_set_action_pending();
  return has_started;
}

enum ta_stacks ta_heap_stacks_at_exit(void) {
  return TA_ALL_STACKS;
}

size_t ta_host_stack(size_t most, int allocation, const uintptr_t **frames) {
  static value *slots;
  static intnat capacity;
  if (ta_is_native() && ta_ocaml_top() == NULL)
    return 0;
  const size_t depth =
      (size_t)caml_collect_current_callstack(&slots, &capacity, (intnat)most, allocation);
  for (size_t i = 0; i < depth; i++)
    slots[i] = (value)Backtrace_slot_val(slots[i]);
  *frames = (const uintptr_t *)slots;
  return depth;
}
