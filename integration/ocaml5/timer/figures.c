#include "integration/ocaml5/timer/figures.h"

#include "integration/common/timer/weak.h"
#include "integration/ocaml5/timer/internals.h"
#include "integration/ocaml5/timer/tree.h"
#include "timer/course.h"
#include "timer/culprits.h"
#include "timer/recorder.h"
#include "timer/system.h"

#include <string.h>

enum {
  OWN_MAJOR_WORDS = 2,
  OWN_COUNTS = 4,
  SHARED_MAJOR_CYCLES = 1,
  SHARED_COUNTS = 3,
  KEPT_CYCLES = 4
};

static const enum ta_count own_counts[OWN_COUNTS] = {TA_MINOR_WORDS, TA_PROMOTED_WORDS,
                                                     TA_MAJOR_WORDS, TA_FORCED_CYCLES};
static const enum ta_count shared_counts[SHARED_COUNTS] = {TA_MINOR_COLLECTIONS, TA_MAJOR_CYCLES,
                                                           TA_COMPACTIONS};

/* What each domain has already added to the record. A new domain may get the id of one that has
 * ended, and its counters then start from zero again; `unique_id` shows when that has happened. */
static struct {
  _Alignas(64) int unique_id;
  uint64_t published[OWN_COUNTS];
  uint64_t heap_words;
} domains[TA_DOMAINS];

static struct {
  _Atomic uint64_t heap_words;
  /* All domains' major words. The runtime's own total lacks those since each domain's last slice.
   */
  _Atomic uint64_t major_words_so_far;
  _Atomic uintnat last_ending; /* the cycle, from 1, in which a domain was last seen to end */
  _Atomic uintnat cycles;
  uint64_t at_fork[SHARED_COUNTS];
  /* `major_words_so_far` as each recent cycle began to mark, by the number of cycles before it. */
  _Atomic uint64_t major_words_at_marking[KEPT_CYCLES];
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
  readings[SHARED_MAJOR_CYCLES] = caml_major_cycles_completed;
  readings[2] = atomic_load(&caml_compactions_count);
}

/* A domain that ends should move its counters to the runtime's totals for orphans, so that the next
 * domain with its id starts from zero. OCaml 5.4.1 and 5.5.2 do not: there those totals stay zero,
 * and the next domain counts on from where the last one stopped. */
static bool new_domains_count_from_zero(void) {
  struct alloc_stats orphans = {0};
  caml_accum_orphan_alloc_stats(&orphans);
  return orphans.minor_words != 0;
}

static void publish_own(int id) {
  uint64_t readings[OWN_COUNTS];
  read_own(readings);
  if (domains[id].unique_id != Caml_state->unique_id && new_domains_count_from_zero())
    memset(domains[id].published, 0, sizeof domains[id].published);
  domains[id].unique_id = Caml_state->unique_id;
  for (size_t i = 0; i < OWN_COUNTS; i++) {
    const uint64_t growth = ta_excess(readings[i], domains[id].published[i]);
    ta_record->domains[id].counts[own_counts[i]] += growth;
    if (own_counts[i] == TA_MAJOR_WORDS && growth != 0)
      process.major_words_so_far += growth;
    ta_raise_to(&domains[id].published[i], readings[i]);
  }
  /* A domain that ends hands its pools to the runtime, which counts them as orphaned until another
   * domain adopts them. ta_figures_heap_words adds those. */
  const bool is_ending = caml_domain_is_terminating();
  if (is_ending)
    process.last_ending = caml_major_cycles_completed + 1;
  const uint64_t heap_words = is_ending ? 0 : Wsize_bsize(caml_heap_size(Caml_state->shared_heap));
  if (heap_words != domains[id].heap_words)
    process.heap_words += heap_words - domains[id].heap_words;
  domains[id].heap_words = heap_words;
}

/* The domains' total is read before the orphans', so that pools which are adopted between the two
 * readings are not counted twice. */
uint64_t ta_figures_heap_words(void) {
  const uint64_t owned_words = process.heap_words;
  struct heap_stats orphans = {0};
  if (process.last_ending != 0)
    caml_accum_orphan_heap_stats(&orphans);
  return owned_words + (uint64_t)(orphans.pool_words + orphans.large_words);
}

static enum ta_allocator allocator(void) {
  return ta_tree_is_in_use() ? TA_TREE : TA_POOLS;
}

static void publish_startup(void) {
  ta_record->startup_settings = (struct ta_settings){
      allocator(), caml_norm_minor_heap_size((intnat)caml_params->init_minor_heap_wsz),
      caml_params->init_percent_free, caml_params->init_custom_major_ratio,
      .custom_minor_ratio = caml_params->init_custom_minor_ratio};
  if (!ta_is_native() && caml_params->exe_name != NULL)
    ta_recorder_name_bytecode(caml_params->exe_name);
}

/* Only the main domain writes the figures of the whole process, so they need no lock. It takes part
 * in every collection: if it is blocked, its backup thread does so for it. */
static void publish_process(void) {
  uint64_t *const counts = ta_record->domains[0].counts;
  uint64_t readings[SHARED_COUNTS];
  if (ta_record->settings.allocator == TA_NO_ALLOCATOR)
    publish_startup();
  read_shared(readings);
  for (size_t i = 0; i < SHARED_COUNTS; i++)
    ta_raise_to(&counts[shared_counts[i]], readings[i] - process.at_fork[i]);
  const struct ta_settings settings = {allocator(), Caml_state->minor_heap_wsz, caml_percent_free,
                                       caml_custom_major_ratio,
                                       .custom_minor_ratio = caml_custom_minor_ratio};
  ta_recorder_publish(&settings, ta_figures_heap_words());
  ta_raise_to(&ta_record->head.peak_heap_bytes,
              Bsize_wsize(caml_top_heap_words(Caml_state->shared_heap)));
}

void ta_figures_publish(void) {
  const int id = Caml_state->id;
  publish_own(id);
  if (id == 0)
    publish_process();
}

static uint64_t free_words(const struct heap_stats *heap) {
  return ta_excess((uint64_t)heap->pool_words,
                   (uint64_t)(heap->pool_live_words + heap->pool_frag_words));
}

uint64_t ta_figures_free_words(void) {
  struct gc_stats stats;
  caml_compute_gc_stats(&stats);
  return free_words(&stats.heap_stats);
}

/* On the stock heap large blocks come from malloc, so the only holes are the pools' free slots. */
static void publish_holes(const struct heap_stats *heap) {
  struct ta_survey *const survey = &ta_record->survey;
  survey->heap_words = (uint64_t)(heap->pool_words + heap->large_words);
  survey->free_words = free_words(heap);
  survey->largest_words = SIZECLASS_MAX;
  survey->at = ta_clock_ns(CLOCK_MONOTONIC);
}

void ta_figures_cycle_ends(void) {
  if (Caml_state->id != 0)
    return;
  ta_record->domains[0].counts[TA_MAJOR_CYCLES] =
      caml_major_cycles_completed + 1 - process.at_fork[SHARED_MAJOR_CYCLES];
  ta_culprits_count_cycle();
}

void ta_figures_marking_starts(void) {
  process.major_words_at_marking[caml_major_cycles_completed % KEPT_CYCLES] =
      process.major_words_so_far;
  ta_weak_marking_starts(caml_major_cycles_completed + 1);
  ta_course_marking_starts(caml_major_cycles_completed);
}

/* The runtime does not count the words that it marks, so they are worked out. What a cycle finds
 * dead is swept in the next one, and what is allocated after a cycle has begun to mark survives it.
 * So when a cycle ends, the words in use are those that the cycle before it marked, plus all that
 * has been allocated since that marking began. Until 5.4 marking begins with the cycle; from 5.5 it
 * begins later, after a phase that only sweeps and one that is idle. */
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
  if (is_whole && cycles > 1) {
    const uint64_t at_marking = process.major_words_at_marking[(cycles - 2) % KEPT_CYCLES];
    const uint64_t live_words = ta_excess(used_words, ta_excess(major_words, at_marking));
    ta_recorder_publish_live(live_words);
    ta_course_marked(cycles - 2, live_words);
  }
  if (is_whole && !ta_tree_is_in_use())
    publish_holes(&stats.heap_stats);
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
