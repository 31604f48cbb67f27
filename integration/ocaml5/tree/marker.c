#include "integration/ocaml5/tree/marker.h"

#include "alloc/bounds.h"
#include "integration/common/tree/marking.h"
#include "integration/ocaml5/releases/pacing.h"
#include "integration/ocaml5/tree/mark_stack.h"

_Static_assert((int)TA_FIRST_RARE_TAG == Cont_tag, "the loop asks about continuations");

enum {
  /* The runtime has to do some of each slice, because it alone notices that marking has ended. */
  RUNTIME_SHARE_WORDS = 64,
  /* To finish a sweep at once, the runtime asks for ten words at a time. */
  LEAST_REVEALED_WORDS = 4096,
  /* Brisk marking adds this multiple of what the runtime asks for, but to no pause more than about
   * a millisecond. */
  EXTRA_FACTOR = 3,
  MOST_EXTRA_WORDS = 320 * 1024,
};

struct ta_marker {
  struct ta_mark_stack *stack;
  uintptr_t young_start, young_bytes;
};

static inline bool ta_marker_follows(const struct ta_marker *marker, ta_word field) {
  return field % 2 == 0 && field - marker->young_start >= marker->young_bytes;
}

static inline bool ta_marker_stack_is_empty(const struct ta_marker *marker) {
  return marker->stack->count == 0;
}

static inline struct ta_fields ta_marker_pop(struct ta_marker *marker, size_t most) {
  struct ta_mark_entry *const top = &marker->stack->entries[marker->stack->count - 1];
  struct ta_fields fields = {top->start, top->end};
  if ((size_t)(fields.end - fields.start) > most)
    top->start = fields.end = fields.start + most;
  else
    marker->stack->count--;
  return fields;
}

static inline bool ta_marker_push(struct ta_marker *marker, const ta_word *block, size_t first,
                                  size_t words) {
  struct ta_mark_stack *const stack = marker->stack;
  if (stack->count == stack->capacity)
    return false;
  stack->entries[stack->count++] = (struct ta_mark_entry){block + first, block + words};
  return true;
}

static inline size_t ta_marker_first_word(const ta_word *block, unsigned tag) {
  if (tag == Cont_tag)
    return 0;
  return tag == Closure_tag ? 1 + Start_env_closinfo(block[2]) : 1;
}

static inline void ta_marker_hand_over(struct ta_marker *marker, ta_word pointer) {
  (void)marker;
  caml_darken(Caml_state, (value)pointer, NULL);
}

/* Apart from clearing `knows_work`, this is written and read only while there is one domain. */
static struct pace {
  bool is_brisk;
  atomic_bool knows_work;
  uintnat work_words;   /* the runtime's count, in the running slice */
  size_t hidden_words;  /* of brisk marking, of which the runtime has yet to be told */
  uintnat hidden_cycle; /* in which they were marked */
  size_t forced_words;  /* the credit for the running slice, if that is a forced one */
} pace;

void ta_marker_start(bool is_brisk) {
  pace.is_brisk = is_brisk && TA_SWEEPS_BEFORE_MARKING;
}

void ta_marker_begin_slice(uintnat work_words) {
  const bool is_alone = caml_domain_alone();
  /* Domains that spin through slices would fight over a line that each of them wrote. */
  if (atomic_load_explicit(&pace.knows_work, memory_order_relaxed) != is_alone)
    atomic_store_explicit(&pace.knows_work, is_alone, memory_order_relaxed);
  if (is_alone) {
    pace.work_words = work_words;
    pace.forced_words = 0;
  }
}

size_t ta_marker_after_sweeping(size_t done_words, size_t budget_words) {
  if (!caml_domain_alone())
    return done_words;
  /* If there were several domains as that next sweep ended, the work is never reported. Later it
   * would make one cycle far too long. */
  if (done_words < budget_words && caml_major_cycles_completed == pace.hidden_cycle + 1) {
    const size_t revealed_words =
        ta_smaller(budget_words - done_words + LEAST_REVEALED_WORDS, pace.hidden_words);
    pace.hidden_words -= revealed_words;
    done_words += revealed_words;
  }
  pace.work_words += done_words;
  return done_words;
}

/* What is left of the slice's budget. A forced slice has an amount, and any other a target. */
static intnat left_words(const caml_domain_state *domain) {
  const intnat due_words = (intnat)((uintnat)domain->slice_target - pace.work_words);
  return due_words > domain->slice_budget ? due_words : domain->slice_budget;
}

static size_t mark(const caml_domain_state *domain, size_t words) {
  struct ta_marker marker = {ta_mark_stack_of(domain), caml_minor_heaps_start,
                             caml_minor_heaps_end - caml_minor_heaps_start};
  return ta_mark(&marker, words, (enum ta_colour)caml_global_heap_state.UNMARKED,
                 (enum ta_colour)caml_global_heap_state.MARKED);
}

/* The next sweep counts what was allocated during marking as work, and there is less of that when
 * marking ends sooner. This is how much less, by the runtime's own rate of work to allocation. */
static size_t spared_words(size_t hidden_words) {
  const double overhead = (double)caml_percent_free;
  return (size_t)((double)hidden_words * 2 * overhead / (3 * (200 + overhead)));
}

void ta_marker_work(void) {
  if (!caml_domain_alone() || !pace.knows_work)
    return;
  /* A slice may come back to marking after other work, of which we know nothing. */
  pace.knows_work = false;
  caml_domain_state *const domain = Caml_state;
  const intnat share_words = left_words(domain) - RUNTIME_SHARE_WORDS;
  if (share_words <= 0)
    return;
  const bool is_forced = domain->slice_budget > 0;
  const size_t share = (size_t)share_words;
  const size_t extra_words =
      pace.is_brisk && !is_forced ? ta_smaller(EXTRA_FACTOR * share, MOST_EXTRA_WORDS) : 0;
  const size_t done_words = mark(domain, share + extra_words);
  /* One large block can take the work far beyond both amounts. */
  const size_t paid_words = ta_smaller(done_words, share);
  const size_t hidden_words = ta_smaller(done_words - paid_words, extra_words);
  if (pace.hidden_cycle != caml_major_cycles_completed)
    pace.hidden_words = 0;
  pace.hidden_cycle = caml_major_cycles_completed;
  pace.hidden_words += hidden_words + spared_words(hidden_words);
  /* The runtime adds the credit to its count only when the next slice begins. */
  ta_credit_work(domain, done_words - hidden_words);
  pace.forced_words = is_forced ? done_words : 0;
  domain->slice_target -= (intnat)paid_words;
  domain->slice_budget -= (intnat)paid_words;
}

void ta_marker_end_cycle(void) {
  if (!TA_FORGETS_FORCED_WORK || !caml_domain_alone())
    return;
  ta_cancel_credit(Caml_state, pace.forced_words);
  pace.forced_words = 0;
}
