#include "integration/ocaml5/timer/figures.h"

#include "integration/ocaml5/timer/internals.h"
#include "timer/clock.h"
#include "timer/recorder.h"

#include <string.h>

enum { OWN_MAJOR_WORDS = 2, OWN_COUNTS = 4, SHARED_COUNTS = 3 };

static const enum ta_count own_counts[OWN_COUNTS] = {TA_MINOR_WORDS, TA_PROMOTED_WORDS,
                                                     TA_MAJOR_WORDS, TA_FORCED_CYCLES};
static const enum ta_count shared_counts[SHARED_COUNTS] = {TA_MINOR_COLLECTIONS, TA_MAJOR_CYCLES,
                                                           TA_COMPACTIONS};

/* A new domain takes the place of one that has ended, and counts from zero. */
static struct {
  _Alignas(64) int unique_id;
  uint64_t published[OWN_COUNTS];
  uint64_t heap_words;
} domains[TA_DOMAINS];

static struct {
  _Atomic uint64_t heap_words;
  /* The runtime's own total leaves out what has been allocated since each domain's last slice. */
  _Atomic uint64_t major_words_so_far;
  _Atomic uintnat last_ending; /* the cycle, from 1, in which a domain was last seen to end */
  _Atomic uintnat cycles;
  uint64_t at_fork[SHARED_COUNTS];
  uint64_t major_words[2]; /* at the ends of the last two cycles, the latest first */
} process;

static void read_own(uint64_t readings[OWN_COUNTS]) {
  const caml_domain_state *const own = Caml_state;
  readings[0] = own->stat_minor_words + (uint64_t)(own->young_end - own->young_ptr);
  readings[1] = own->stat_promoted_words;
  readings[OWN_MAJOR_WORDS] = own->stat_major_words + own->allocated_words;
  readings[3] = (uint64_t)own->stat_forced_major_collections;
}

static void read_shared(uint64_t readings[SHARED_COUNTS]) {
  readings[0] = atomic_load(&caml_minor_collections_count);
  readings[1] = caml_major_cycles_completed;
  readings[2] = atomic_load(&caml_compactions_count);
}

static void publish_own(int id) {
  uint64_t readings[OWN_COUNTS];
  read_own(readings);
  if (domains[id].unique_id != Caml_state->unique_id)
    memset(domains[id].published, 0, sizeof domains[id].published);
  domains[id].unique_id = Caml_state->unique_id;
  for (size_t i = 0; i < OWN_COUNTS; i++) {
    const uint64_t growth = ta_excess(readings[i], domains[id].published[i]);
    ta_record->domains[id].counts[own_counts[i]] += growth;
    if (own_counts[i] == TA_MAJOR_WORDS && growth != 0)
      process.major_words_so_far += growth;
    ta_raise_to(&domains[id].published[i], readings[i]);
  }
  /* The heap of a domain that ends is counted with the orphans, until another adopts it. */
  const bool is_ending = caml_domain_is_terminating();
  if (is_ending)
    process.last_ending = caml_major_cycles_completed + 1;
  const uint64_t heap_words = is_ending ? 0 : Wsize_bsize(caml_heap_size(Caml_state->shared_heap));
  if (heap_words != domains[id].heap_words)
    process.heap_words += heap_words - domains[id].heap_words;
  domains[id].heap_words = heap_words;
}

/* In this order, pools that are adopted meanwhile are not counted twice. */
static uint64_t whole_heap_words(void) {
  const uint64_t owned_words = process.heap_words;
  struct heap_stats orphans = {0};
  if (process.last_ending != 0)
    caml_accum_orphan_heap_stats(&orphans);
  return owned_words + (uint64_t)(orphans.pool_words + orphans.large_words);
}

static void publish_startup(void) {
  ta_record->startup_settings = (struct ta_settings){
      TA_POOLS, caml_norm_minor_heap_size((intnat)caml_params->init_minor_heap_wsz),
      caml_params->init_percent_free, caml_params->init_custom_major_ratio,
      .custom_minor_ratio = caml_params->init_custom_minor_ratio};
  if (!ta_is_native() && caml_params->exe_name != NULL)
    ta_recorder_name_bytecode(caml_params->exe_name);
}

/* The main domain alone speaks for the process. It takes part in every collection, if need be
 * through its backup thread. */
static void publish_process(void) {
  uint64_t readings[SHARED_COUNTS];
  if (ta_record->settings.allocator == TA_NO_ALLOCATOR)
    publish_startup();
  read_shared(readings);
  for (size_t i = 0; i < SHARED_COUNTS; i++)
    ta_record->domains[0].counts[shared_counts[i]] = readings[i] - process.at_fork[i];
  const struct ta_settings settings = {TA_POOLS, Caml_state->minor_heap_wsz, caml_percent_free,
                                       caml_custom_major_ratio,
                                       .custom_minor_ratio = caml_custom_minor_ratio};
  ta_recorder_publish(&settings, whole_heap_words());
  ta_raise_to(&ta_record->head.peak_heap_bytes,
              Bsize_wsize(caml_top_heap_words(Caml_state->shared_heap)));
}

void ta_figures_publish(void) {
  const int id = Caml_state->id;
  publish_own(id);
  if (id == 0)
    publish_process();
}

/* Large blocks come from malloc, so the only holes are the pools' free slots. */
static void publish_holes(const struct heap_stats *heap) {
  struct ta_survey *const survey = &ta_record->survey;
  survey->heap_words = (uint64_t)(heap->pool_words + heap->large_words);
  survey->free_words = ta_excess((uint64_t)heap->pool_words,
                                 (uint64_t)(heap->pool_live_words + heap->pool_frag_words));
  survey->largest_words = SIZECLASS_MAX;
  survey->at = ta_now().at;
}

/* What a cycle finds dead is swept in the next, and what is allocated in a cycle survives it. So at
 * a cycle's end the heap holds what the one before has marked, and two cycles' allocation. */
void ta_figures_notice_cycle(void) {
  const uintnat cycles = caml_major_cycles_completed;
  if (process.cycles == cycles || atomic_exchange(&process.cycles, cycles) == cycles)
    return;
  const uint64_t major_words = process.major_words_so_far;
  struct gc_stats stats;
  caml_compute_gc_stats(&stats);
  const uint64_t used_words =
      (uint64_t)(stats.heap_stats.pool_live_words + stats.heap_stats.large_words);
  /* The runtime's figures leave out the heap of a domain that is ending. */
  const bool is_whole = process.last_ending != cycles + 1;
  if (is_whole && cycles > 1)
    ta_recorder_publish_live(ta_excess(used_words, ta_excess(major_words, process.major_words[1])));
  if (is_whole)
    publish_holes(&stats.heap_stats);
  process.major_words[1] = process.major_words[0];
  process.major_words[0] = major_words;
}

uint64_t ta_figures_stack_bytes(void) {
  uint64_t bytes = 0;
  for (const struct stack_info *fiber = Caml_state->current_stack; fiber != NULL;
       fiber = Stack_parent(fiber))
    bytes += ta_excess((uintptr_t)Stack_high(fiber), (uintptr_t)fiber->sp);
  return bytes;
}

void ta_figures_forget(void) {
  read_shared(process.at_fork);
  if (Caml_state_opt == NULL || Caml_state->id >= TA_DOMAINS)
    return;
  uint64_t *const published = domains[Caml_state->id].published;
  process.major_words_so_far -= published[OWN_MAJOR_WORDS];
  read_own(published);
  process.major_words_so_far += published[OWN_MAJOR_WORDS];
}
