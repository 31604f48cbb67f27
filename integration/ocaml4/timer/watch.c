#include "integration/ocaml4/timer/watch.h"

#include "integration/ocaml4/timer/internals.h"
#include "timer/objects.h"
#include "timer/recorder.h"
#include "timer/sites.h"
#include "timer/tally.h"

/* Under next-fit and first-fit a few long searches may take most of the time, and sparse samples
 * would miss them. So after a slow call, or a slow minor collection, samples are taken close
 * together for a while. That costs little beside such searches. */
enum { SLOW_CALL_NS = 4000, SLOW_WORD_NS = 20, CLOSE_GAP_WORDS = 64, PROMOTION_GAP_WORDS = 4096 };
enum { CLOSE_CALLS = 16 };

typedef header_t *allocate_function(mlsize_t wosize);

static allocate_function *allocate;
static intnat countdown_words;

static struct {
  uint64_t gap_words, samples;
  uint64_t call_words, weight_words; /* the call being timed, and what it stands for */
  struct ta_instant before, began;
  bool has_watched, promoting, slow_promotion;
  uint64_t slow_calls, search_ns, major_words_before;
} watch;

static bool is_linked_tree(void) {
  return &treealloc_allocation_hook != NULL;
}

/* Whether `treealloc run` has replaced the free list. Its functions then lie in another shared
 * object than the runtime's own do. */
static bool is_preloaded_tree(void) {
  static uintptr_t known;
  static bool verdict;
  const uintptr_t merge = (uintptr_t)caml_fl_p_merge_block;
  if (merge != known)
    verdict =
        ta_object_of(merge).base != ta_object_of((uintptr_t)caml_fl_reset_and_switch_policy).base;
  known = merge;
  return verdict;
}

enum ta_allocator ta_watch_allocator(uint64_t policy) {
  if (is_linked_tree() || is_preloaded_tree())
    return TA_TREE;
  return policy == 0 ? TA_NEXT_FIT : policy == 1 ? TA_FIRST_FIT : TA_BEST_FIT;
}

static bool searches_a_list(void) {
  return caml_allocation_policy < 2 && ta_watch_allocator(caml_allocation_policy) != TA_TREE;
}

static void count_down(uint64_t gap_words) {
  watch.gap_words = gap_words;
  countdown_words = (intnat)(1 + ta_random_below(2 * gap_words));
}

static uint64_t direct_gap_words(void) {
  if (watch.slow_calls > 0)
    return CLOSE_GAP_WORDS;
  return watch.samples < TA_EARLY_SAMPLES || searches_a_list() ? TA_EARLY_GAP_WORDS : TA_GAP_WORDS;
}

/* Sampling points fall at random, `gap_words` apart on average. A block that holds n of them stands
 * for n gaps, and a block that is sure to hold one stands for its own size. */
static void begin_sample(mlsize_t wosize) {
  watch.call_words = wosize;
  watch.weight_words = watch.gap_words;
  if (wosize >= 2 * watch.gap_words) {
    watch.weight_words = wosize;
  } else {
    while ((countdown_words += (intnat)(1 + ta_random_below(2 * watch.gap_words))) <= 0)
      watch.weight_words += watch.gap_words;
  }
  if (!Caml_state->in_minor_collection) {
    ta_recorder_wake();
    ta_sites_sample(0, watch.weight_words);
    watch.samples++;
  }
  ta_now(); /* takes any system call, so that the next two show what a reading costs */
  watch.before = ta_now();
  watch.began = ta_now();
}

/* Counts the timed call. The first write to a new block may take a page fault, which is a cost of
 * allocation but not of the search. So the header is written here, and timed apart. */
static void end_sample_of(volatile header_t *block) {
  const struct ta_instant found = ta_now();
  const uint64_t clock_ns = ta_cpu_between(watch.before, watch.began);
  const uint64_t call_ns = ta_excess(ta_cpu_between(watch.began, found), clock_ns);
  const uint64_t ns = call_ns * watch.weight_words / watch.call_words;
  uint64_t write_ns = 0;
  if (block != NULL && !Caml_state->in_minor_collection) {
    *block = Make_header(watch.call_words, Abstract_tag, Caml_black); /* the caller overwrites it */
    write_ns = ta_excess(ta_cpu_between(found, ta_now()), clock_ns);
  }
  uint64_t gap_words = watch.gap_words;
  if (watch.promoting) {
    watch.search_ns += ns;
  } else if (!Caml_state->in_minor_collection) {
    ta_tally_cpu(0, TA_OTHER, false, ns + write_ns * watch.weight_words / watch.call_words);
    ta_record->domains[0].counts[TA_FREE_LIST_NS] += ns;
    watch.slow_calls =
        call_ns > SLOW_CALL_NS && searches_a_list() ? CLOSE_CALLS : ta_excess(watch.slow_calls, 1);
    gap_words = direct_gap_words();
  }
  if (gap_words != watch.gap_words || countdown_words <= 0)
    count_down(gap_words);
}

__attribute__((noinline)) static header_t *allocate_as_sample(mlsize_t wosize) {
  begin_sample(wosize);
  header_t *const block = allocate(wosize);
  end_sample_of(block);
  return block;
}

static header_t *allocate_watched(mlsize_t wosize) {
  return (countdown_words -= (intnat)wosize) > 0 ? allocate(wosize) : allocate_as_sample(wosize);
}

static void end_sample(void) {
  end_sample_of(NULL);
}

static void (*on_tree_allocation(mlsize_t wosize))(void) {
  if ((countdown_words -= (intnat)wosize) > 0)
    return NULL;
  begin_sample(wosize);
  return end_sample;
}

static void start(uint64_t gap_words) {
  if (gap_words != watch.gap_words)
    count_down(gap_words);
  if (is_linked_tree()) {
    treealloc_allocation_hook = on_tree_allocation;
  } else if (caml_fl_p_allocate != allocate_watched) {
    allocate = caml_fl_p_allocate;
    caml_fl_p_allocate = allocate_watched;
  }
}

void ta_watch_program(void) {
  watch.has_watched = true;
  start(direct_gap_words());
}

/* If Gc.set has changed the policy, the runtime has already replaced our wrapper. */
void ta_watch_stop(void) {
  if (is_linked_tree())
    treealloc_allocation_hook = NULL;
  else if (caml_fl_p_allocate == allocate_watched)
    caml_fl_p_allocate = allocate;
}

void ta_watch_promotion(void) {
  watch.promoting = searches_a_list();
  if (!watch.promoting)
    return;
  watch.search_ns = 0;
  watch.major_words_before = caml_allocated_words;
  start(watch.slow_promotion ? CLOSE_GAP_WORDS : PROMOTION_GAP_WORDS);
}

void ta_watch_promotion_done(uint64_t cpu_ns) {
  if (!watch.promoting)
    return;
  ta_watch_stop();
  watch.promoting = false;
  watch.slow_promotion = cpu_ns > SLOW_WORD_NS * (caml_allocated_words - watch.major_words_before);
  ta_record->domains[0].counts[TA_FREE_LIST_NS] += ta_least(watch.search_ns, cpu_ns);
}

/* The runtime sets caml_fl_p_allocate as it starts, which is after the timer has attached. */
void ta_watch_fall_back(void) {
  if (!watch.has_watched && caml_allocated_words > Caml_state->minor_heap_wsz)
    ta_sites_sample(0, caml_allocated_words);
}
