/* A plain store cannot be trapped, so it is found by what it leaves, as early as we can afford:
 *
 * - as a stub returns, in the old blocks that it was given or returns: a young pointer that is not
 *   in the remembered set, or a pointer to an old block replaced without the marker being told;
 * - before a minor collection, and under --stress as a stub returns, the first of these anywhere;
 * - when marking ends, a marked block that points to an unmarked one (major/full_check.c).
 */
#include "checker/memory.h"
#include "integration/ocaml4/check/code.h"
#include "integration/ocaml4/check/major/major.h"
#include "integration/ocaml4/check/stubs/stubs.h"
#include "integration/ocaml4/check/young/young.h"

enum {
  COPIED_WORDS = 4096,
  SCANNED_WORDS = 1 << 16,
  ROOTS_ALWAYS_SCANNED = 128,
  RECENT_CALLS = 1024,
  RECENT_DROPS = 1024,
  /* Whole scans are paid for by a share of what is allocated, after some credit. */
  ALLOCATED_PER_SCANNED = 16,
  FIRST_CREDIT_WORDS = 1 << 22,
};

/* The arguments of one call as they were, kept up to date with the stores that we see. */
static struct {
  uint64_t call;
  bool heap_was_sound;
  size_t count;
  struct copy {
    const ta_word *block;
    size_t words;
    ta_word was[COPIED_WORDS];
  } copies[TA_ARGUMENT_REGISTERS];
} watch;

static struct ta_stub_call recent_calls[RECENT_CALLS];
static uint64_t recent_call_count;

static struct drop {
  const ta_word *block;
  uintptr_t function;
} drops[RECENT_DROPS];
static uint64_t drop_count;

static size_t credit_words = FIRST_CREDIT_WORDS;

/* The runtime's remembered set is a list, so we keep a hash set of it, brought up to date lazily.
 */
static struct {
  const value **slots;
  size_t capacity, entries;
} remembered;

static const value **slot_of(const value *field) {
  size_t slot = ta_hash_step(0, (uintptr_t)field) & (remembered.capacity - 1);
  while (remembered.slots[slot] != NULL && remembered.slots[slot] != field)
    slot = (slot + 1) & (remembered.capacity - 1);
  return &remembered.slots[slot];
}

static void forget_remembered(void) {
  ta_pages_free(remembered.slots, remembered.capacity * sizeof(void *));
  remembered.slots = NULL;
  remembered.capacity = remembered.entries = 0;
}

static bool is_remembered(const ta_word *field) {
  const struct caml_ref_table *table = Caml_state->ref_table;
  const size_t entries = (size_t)(table->ptr - table->base);
  if (2 * entries >= remembered.capacity) {
    forget_remembered();
    for (remembered.capacity = 512; remembered.capacity < 4 * entries;)
      remembered.capacity *= 2;
    remembered.slots = ta_pages(remembered.capacity * sizeof(void *));
  }
  for (; remembered.entries < entries; remembered.entries++)
    *slot_of(table->base[remembered.entries]) = table->base[remembered.entries];
  return *slot_of((const value *)field) != NULL;
}

static bool was_given(const struct ta_stub_call *call, ta_word word) {
  for (size_t i = 0; i < TA_ARGUMENT_REGISTERS; i++)
    if (call->arguments[i] == word)
      return true;
  return false;
}

/* The latest stub that was given both values, or else the function that made the young one, or else
 * the latest stub that was given the old one. A watched call has been cleared as it returned. */
static uintptr_t who_stored(ta_word holder, ta_word young) {
  uintptr_t given_holder = 0;
  for (uint64_t age = 1; age <= recent_call_count && age <= RECENT_CALLS; age++) {
    const struct ta_stub_call *call = &recent_calls[(recent_call_count - age) % RECENT_CALLS];
    const bool cleared = call->watched && Wosize_val(holder) < SCANNED_WORDS &&
                         (age > 1 || ta_stub_current() == NULL);
    if (cleared || !was_given(call, holder))
      continue;
    if (was_given(call, young))
      return call->function;
    given_holder = given_holder != 0 ? given_holder : call->function;
  }
  const uintptr_t maker = ta_code_c_culprit_at(ta_story_of((const void *)young).born);
  return maker != 0 ? maker : given_holder;
}

void ta_barrier_check_field(const ta_word *block, const ta_word *field, uintptr_t suspect) {
  const bool spent = ta_area_is_spent((const void *)*field);
  if (!spent && is_remembered(field))
    return;
  if (spent && *field == ta_check.stale_result.word) {
    ta_report_stale(*field, ta_check.stale_result.function, "was returned");
    return;
  }
  ta_found((struct ta_finding){.fault = TA_MISSING_BARRIER,
                               .address = field,
                               .culprit = suspect != 0 ? suspect
                                                       : who_stored((ta_word)Val_hp(block), *field),
                               .inferred = suspect == 0},
           "field %td of an old block holds the young value %p, %s", field - block - 1,
           (const void *)*field,
           spent ? "which a minor collection has since moved or freed"
                 : "but the minor collector does not know of it");
  if (!spent)
    add_to_ref_table(Caml_state->ref_table, (value *)field);
}

static void check_block(const ta_word *block, uintptr_t suspect) {
  for (size_t i = ta_first_value_word(block); i < ta_words(*block); i++)
    if (Is_block(block[i]) && ta_area_holds((const void *)block[i]))
      ta_barrier_check_field(block, block + i, suspect);
}

static uintptr_t scan_suspect;

static void scan_block(ta_word *block) {
  if (ta_major_is_scanned(block))
    check_block(block, scan_suspect);
}

/* Says whether there was credit for it. */
static bool scan_heap(uintptr_t suspect) {
  const size_t cost_words = (size_t)Caml_state->stat_heap_wsz - caml_fl_cur_wsz;
  if (credit_words < cost_words || !ta_major_chunks_are_sound())
    return false;
  credit_words -= cost_words;
  scan_suspect = suspect;
  ta_major_walk(scan_block);
  return true;
}

void ta_barrier_before_minor(void) {
  credit_words += (size_t)(Caml_state->young_end - Caml_state->young_ptr) / ALLOCATED_PER_SCANNED;
  scan_heap(0);
}

static void check_global_root(value root, value *place) {
  if (Is_long(root) || !ta_area_is_spent((void *)root))
    return;
  const struct ta_story story = ta_story_of((void *)root);
  ta_found((struct ta_finding){.fault = TA_MISSING_BARRIER,
                               .story = story,
                               .culprit = ta_code_c_culprit_at(story.born),
                               .inferred = true},
           "the generational root at %p was given a young value without "
           "caml_modify_generational_global_root",
           (void *)place);
}

void ta_barrier_after_minor(void) {
  forget_remembered();
  if (Caml_state->stat_minor_collections < ROOTS_ALWAYS_SCANNED ||
      Caml_state->stat_minor_collections % ROOTS_ALWAYS_SCANNED == 0)
    caml_scan_global_roots(check_global_root);
}

static void check_value(ta_word word, uintptr_t suspect) {
  ta_word *block = ta_major_block_of_value(word);
  if (block != NULL && ta_major_is_scanned(block) && ta_words(*block) <= SCANNED_WORDS)
    check_block(block, suspect);
}

/* Returns whether the whole heap was scanned. */
static bool check_arguments(const struct ta_stub_call *call, uintptr_t suspect, bool may_scan) {
  for (size_t i = 0; i < TA_ARGUMENT_REGISTERS; i++)
    check_value(call->arguments[i], suspect);
  return may_scan && ta_check.options.stress != 0 && scan_heap(suspect);
}

void ta_barrier_stub_starts(const struct ta_stub_call *call) {
  /* What is wrong already is the doing of code that we do not see, such as a [@@noalloc] stub. */
  if (call->watched) {
    ta_memcheck_mute();
    watch.heap_was_sound = check_arguments(call, 0, true);
    ta_memcheck_unmute();
  }
  recent_calls[recent_call_count++ % RECENT_CALLS] = *call;
  watch.call = call->number;
  watch.count = 0;
  for (size_t i = 0; call->watched && i < TA_ARGUMENT_REGISTERS; i++) {
    const ta_word *block = ta_major_block_of_value(call->arguments[i]);
    if (block == NULL || !ta_major_is_scanned(block))
      continue;
    struct copy *copy = &watch.copies[watch.count++];
    copy->block = block;
    copy->words = ta_words(*block) < COPIED_WORDS ? ta_words(*block) : COPIED_WORDS;
    memcpy(copy->was, block, Bsize_wsize(copy->words));
  }
}

void ta_barrier_saw_store(const ta_word *field, ta_word word) {
  for (size_t i = 0; i < watch.count; i++) {
    struct copy *copy = &watch.copies[i];
    if (field > copy->block && field < copy->block + copy->words)
      copy->was[field - copy->block] = word;
  }
}

/* Clearing a field with a plain store is common, and harms only if the value lives on elsewhere. So
 * that is only noted, for the day when marking does miss the block. */
static void compare(const struct copy *copy, uintptr_t function) {
  for (size_t i = ta_first_value_word(copy->block); i < copy->words && i < ta_words(*copy->block);
       i++) {
    const ta_word *dropped =
        copy->block[i] == copy->was[i] ? NULL : ta_major_block_of_value(copy->was[i]);
    if (dropped == NULL)
      continue;
    drops[drop_count++ % RECENT_DROPS] = (struct drop){dropped, function};
    if (Is_block(copy->block[i]))
      ta_found((struct ta_finding){.fault = TA_MISSING_BARRIER,
                                   .address = copy->block + i,
                                   .culprit = function},
               "field %zu of an old block held %p, and marking could now miss that value", i - 1,
               (const void *)copy->was[i]);
  }
}

void ta_barrier_settle(void) {
  const size_t count = watch.count;
  watch.count = 0;
  const struct ta_stub_call *call = count == 0 ? NULL : ta_stub_current();
  if (call == NULL || call->number != watch.call)
    return;
  ta_memcheck_mute();
  for (size_t i = 0; i < count; i++)
    compare(&watch.copies[i], call->function);
  ta_memcheck_unmute();
}

void ta_barrier_stub_returns(const struct ta_stub_call *call, ta_word result) {
  if (call->watched) {
    check_value(result, call->function);
    check_arguments(call, call->function, watch.heap_was_sound);
  }
  ta_barrier_settle();
}

uintptr_t ta_barrier_who_dropped(const ta_word *block, const ta_word *holder) {
  for (uint64_t age = 1; age <= drop_count && age <= RECENT_DROPS; age++)
    if (drops[(drop_count - age) % RECENT_DROPS].block == block)
      return drops[(drop_count - age) % RECENT_DROPS].function;
  for (uint64_t age = 1; age <= recent_call_count && age <= RECENT_CALLS; age++) {
    const struct ta_stub_call *call = &recent_calls[(recent_call_count - age) % RECENT_CALLS];
    if (was_given(call, (ta_word)(holder + 1)) || was_given(call, (ta_word)(block + 1)))
      return call->function;
  }
  return drop_count == 0 ? 0 : drops[(drop_count - 1) % RECENT_DROPS].function;
}
