/* The calls of OCaml 5's runtime that `treealloc heap` intercepts. Each is passed on. */
#include "integration/common/patch/patch.h"
#include "integration/ocaml5/heap/domains.h"
#include "timer/heap/schedule.h"

TA_SHARED __typeof__(caml_memprof_set_trigger) treealloc_set_trigger;
TA_SHARED __typeof__(caml_reset_young_limit) treealloc_reset_young_limit;
TA_SHARED __typeof__(caml_memprof_sample_young) treealloc_sample_young;
TA_SHARED __typeof__(caml_memprof_sample_block) treealloc_sample_block;
TA_SHARED __typeof__(caml_final_update_last_minor) treealloc_after_minor;
TA_SHARED __typeof__(caml_memprof_after_major_gc) treealloc_after_major;
TA_SHARED __typeof__(caml_memprof_run_callbacks_res) treealloc_run_callbacks;
TA_SHARED __typeof__(caml_memprof_delete_domain) treealloc_delete_domain;

const struct ta_patch ta_patches[TA_MOST_PATCHES] = {
    {"caml_memprof_set_trigger", "treealloc_set_trigger", 3, NULL},
    {"caml_reset_young_limit", "treealloc_reset_young_limit", 3, NULL},
    {"caml_memprof_sample_young", "treealloc_sample_young", 1, NULL},
    {"caml_memprof_sample_block", "treealloc_sample_block", 3, NULL},
    /* On 5.3 the profiler's own call comes while other domains may still be promoting. */
    {"caml_final_update_last_minor", "treealloc_after_minor", 1, NULL},
    {"caml_memprof_after_major_gc", "treealloc_after_major", 1, NULL},
    {"caml_memprof_run_callbacks_res", "treealloc_run_callbacks", 1, NULL},
    {"caml_memprof_delete_domain", "treealloc_delete_domain", 1, NULL},
    TA_HEAP_SHARED_PATCHES,
};

struct ta_heap_domain ta_heap_domains[TA_MOST_DOMAINS];
atomic_int ta_heap_domain_end;
struct ta_stopped ta_heap_stopped;
bool ta_heap_is_copy;

static scan_roots_hook previous_roots_hook;
static atomic_uintnat seen_compactions;

static struct ta_minor_heap minor_heap_of(caml_domain_state *state) {
  return (struct ta_minor_heap){state->young_start, &state->young_ptr,
                                &state->memprof_young_trigger};
}

struct ta_sampler *ta_heap_sampler(void) {
  return &ta_heap_domains[Caml_state->id].young.sampler;
}

bool ta_heap_is_young(value block) {
  return Is_young(block);
}

/* The runtime makes one domain at a time. */
void treealloc_set_trigger(caml_domain_state *state) {
  caml_memprof_set_trigger(state);
  struct ta_heap_domain *const domain = &ta_heap_domains[state->id];
  if (domain->state == NULL) {
    domain->state = state;
    if (state->id >= ta_heap_domain_end)
      ta_heap_domain_end = state->id + 1;
  }
  ta_young_arm(&domain->young, minor_heap_of(state), true);
}

void treealloc_delete_domain(caml_domain_state *state) {
  ta_heap_domains[state->id].state = NULL;
  caml_memprof_delete_domain(state);
}

void treealloc_reset_young_limit(caml_domain_state *state) {
  ta_young_arm(&ta_heap_domains[state->id].young, minor_heap_of(state), false);
  caml_reset_young_limit(state);
}

void treealloc_sample_young(uintnat wosize, int is_from_ocaml, int count, unsigned char *lengths) {
  caml_domain_state *const state = Caml_state;
  ta_young_passed(&ta_heap_domains[state->id].young, minor_heap_of(state),
                  (struct ta_allocation){wosize, is_from_ocaml, count, lengths},
                  caml_memprof_sample_young);
  caml_reset_young_limit(state);
}

void treealloc_sample_block(value block, size_t wosize, size_t sampled_words, int source) {
  if (source == CAML_MEMPROF_SRC_CUSTOM)
    ta_heap_note_custom(block, Bsize_wsize(sampled_words));
  else if (source <= CAML_MEMPROF_SRC_MARSHAL)
    ta_sample_block(ta_heap_sampler(), (uintptr_t)block, Is_young(block), sampled_words);
  caml_memprof_sample_block(block, wosize, sampled_words, source);
}

void treealloc_after_minor(caml_domain_state *state) {
  ta_samples_after_minor(&ta_heap_domains[state->id].young.sampler, ta_heap_forward);
  caml_final_update_last_minor(state);
}

void ta_heap_check_compactions(void) {
  if (atomic_exchange(&seen_compactions, caml_compactions_count) < caml_compactions_count)
    ta_samples_lose();
}

static bool is_dead(uintptr_t block) {
  return Has_status_hd(Hd_val((value)block), caml_global_heap_state.UNMARKED);
}

/* All domains come here together, and the main one does our part. */
void treealloc_after_major(caml_domain_state *state) {
  if (state->id == 0) {
    ta_heap_check_compactions();
    ta_samples_after_marking(is_dead);
  }
  caml_memprof_after_major_gc(state);
}

struct mover {
  scanning_action action;
  void *context;
};

static void move(uintptr_t *place, void *context) {
  const struct mover *const mover = context;
  mover->action(mover->context, (value)*place, (value *)place);
}

/* A scan that neither promotes nor marks is a compaction's, or else that of the heap's verifier,
 * which changes nothing. A copy has no use for the samples' places. */
static void on_roots(scanning_action action, scanning_action_flags flags, void *context,
                     caml_domain_state *state) {
  seen_compactions = caml_compactions_count;
  if (flags == 0 && action != caml_darken && !ta_heap_is_copy && state->id == 0)
    ta_samples_move(move, &(struct mover){action, context});
  if (previous_roots_hook != NULL)
    previous_roots_hook(action, flags, context, state);
}

void ta_heap_install_hooks(void) {
  previous_roots_hook = atomic_exchange(&caml_scan_roots_hook, on_roots);
}

/* A domain that is starting or ending takes no part, and a copy must not read its state. */
static void serve_together(caml_domain_state *state, void *unused, int count,
                           caml_domain_state **participants) {
  (void)unused;
  if (state == participants[0]) {
    ta_heap_stopped = (struct ta_stopped){participants, count};
    ta_schedule_serve();
    ta_heap_stopped.count = 0;
  }
  caml_global_barrier(count);
}

/* The runtime calls this where it may run OCaml code, so every block is whole. */
caml_result treealloc_run_callbacks(void) {
  if (ta_schedule_is_due())
    caml_try_run_on_all_domains(serve_together, NULL, NULL);
  return caml_memprof_run_callbacks_res();
}

bool ta_host_interrupt(void) {
  for (int i = 0; i < ta_heap_domain_end; i++) {
    caml_domain_state *const state = ta_heap_domains[i].state;
    if (state != NULL)
      state->young_limit = UINTPTR_MAX;
  }
  return ta_heap_domain_end > 0;
}

enum ta_stacks ta_heap_stacks_at_exit(void) {
  return caml_domain_alone() ? TA_ALL_STACKS : TA_OWN_STACKS;
}

size_t ta_host_stack(size_t most, int allocation, const uintptr_t **frames) {
  struct ta_heap_domain *const domain = &ta_heap_domains[Caml_state->id];
  const struct stack_info *const fiber = Caml_state->current_stack;
  if (fiber == NULL || (value *)fiber->sp == Stack_high(fiber) ||
      (ta_is_native() && Caml_state->c_stack == NULL))
    return 0;
  const size_t depth =
      caml_get_callstack(most, &domain->frames, &domain->frame_capacity, allocation);
  *frames = (const uintptr_t *)domain->frames;
  return depth;
}
