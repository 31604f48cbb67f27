#include "integration/ocaml5/tree/copier.h"

#include "integration/common/tree/copying.h"
#include "integration/ocaml5/releases/pacing.h"
#include "integration/ocaml5/tree/heaps.h"

#define INLINE static inline __attribute__((always_inline))

_Static_assert(TA_BUMP_WORDS == Whsize_wosize(Max_young_wosize), "promotion can always bump");
_Static_assert(Cont_tag < Lazy_tag && Lazy_tag < Closure_tag && Closure_tag < Infix_tag &&
                   Infix_tag < Forward_tag && Forward_tag + 1 == No_scan_tag,
               "the tags that need care are those from Cont_tag to below No_scan_tag");

/* The two headers of the protocol. Neither has fields, so no young block has one. */
enum { MOVED = 0, BEING_MOVED = 1 << 8 };

struct ta_copier ta_copier_start(void) {
  return (struct ta_copier){.runs = {.local = ta_local_of(Caml_state->shared_heap)},
                            .young_start = caml_minor_heaps_start,
                            .young_half_bytes = (caml_minor_heaps_end - caml_minor_heaps_start) / 2,
                            .colour = ta_fresh_colour(),
                            .is_alone = caml_domain_alone() != 0};
}

INLINE bool is_young(const struct ta_copier *copier, ta_word word) {
  return ta_points_into(copier->young_start, copier->young_half_bytes, word);
}

INLINE ta_word load(const ta_word *word) {
  return __atomic_load_n(word, __ATOMIC_RELAXED);
}

/* A domain that has finished its share may already be marking, and must find the copy's header. */
INLINE void publish(ta_word *place, ta_word pointer) {
  __atomic_store_n(place, pointer, __ATOMIC_RELEASE);
}

/* The address of the copy of a block whose header is MOVED, or soon will be. */
static __attribute__((noinline, cold)) ta_word await_copy(const ta_word *young) {
  SPIN_WAIT {
    if (__atomic_load_n(young, __ATOMIC_ACQUIRE) == MOVED)
      return load(young + 1);
  }
}

/* Allocation may wait for a lock and run finalisers, so it comes before the claim, during which
 * rivals spin. */
INLINE ta_word *allocate(struct ta_copier *copier, size_t words) {
  ta_word *block = NULL;
  if (!ta_runs_allocate_quickly(&copier->runs, words, &block) &&
      (block = ta_runs_allocate(&copier->runs, words)) == NULL)
    ta_heaps_out_of_memory();
  return block;
}

/* Tries to make `block` the copy of `young`. If a rival was quicker, `block` becomes garbage. */
INLINE bool claim(bool is_alone, ta_word *young, ta_word header, ta_word *block) {
  if (!is_alone && !__atomic_compare_exchange_n(young, &header, BEING_MOVED, false,
                                                __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
    block[0] = ta_header(ta_words(block[0]), ta_colour(block[0]), TA_ABSTRACT_TAG);
    return false;
  }
  __atomic_store_n(young + 1, (ta_word)(block + 1), __ATOMIC_RELEASE);
  __atomic_store_n(young, MOVED, __ATOMIC_RELEASE);
  return true;
}

/* Whether a forced lazy value may be replaced by its result. It may not if the result would then
 * pass for a lazy value, or for a float in an array of them.
 *
 * `result` was read from field 0 of `young`, where a rival may just have put the address of its
 * copy. The acquiring load makes that copy's header visible, so it is not skipped. */
static bool can_skip_forward(const struct ta_copier *copier, const ta_word *young, ta_word result) {
  if (__atomic_load_n(young + 1, __ATOMIC_ACQUIRE) != result)
    return false;
  if (Is_long((value)result))
    return true;
  const ta_word *block = (const ta_word *)result - 1;
  ta_word header = __atomic_load_n(block, __ATOMIC_ACQUIRE);
  if (is_young(copier, result) && ta_words(header) == 1)
    header = load((const ta_word *)await_copy(block) - 1);
  const unsigned tag = ta_tag(header);
  return tag != Forward_tag && tag != Lazy_tag && tag != Forcing_tag && tag != Double_tag;
}

/* The stack of a continuation may hold other continuations, to any depth. So it waits in the list
 * of unscanned blocks like any block's fields, and is scanned from there. */
static __attribute__((noinline)) ta_word *scan_stack(struct ta_copier *copier, ta_word *unscanned,
                                                     ta_word stack) {
  copier->unscanned = unscanned;
  caml_scan_stack(ta_copier_move_root, SCANNING_ONLY_YOUNG_VALUES, copier, Ptr_val((value)stack),
                  NULL);
  return copier->unscanned;
}

/* ta_copy_rest may read the header and field 0, which a rival could be writing. */
INLINE void copy_rest(bool is_alone, ta_word *block, const ta_word *young, size_t words) {
  if (is_alone)
    ta_copy_rest(block, young, words);
  else
    for (size_t i = 2; i < words; i++)
      block[i] = young[i];
}

/* NOLINTBEGIN(misc-no-recursion): move_rare never calls itself, since it passes `is_rare` */
static ta_word *move_rare(struct ta_copier *copier, ta_word *unscanned, ta_word *place,
                          ta_word pointer);

/* Moves the young block that `pointer` leads to, unless that is done, and updates `*place`. Returns
 * the new list of unscanned blocks. Where `is_rare` is false, the code is kept short by leaving
 * infix pointers and forced lazy values to move_rare. */
INLINE ta_word *move(struct ta_copier *copier, bool is_alone, bool is_rare, ta_word *unscanned,
                     ta_word *place, ta_word pointer) {
  for (size_t offset_bytes = 0;;) {
    ta_word *const young = (ta_word *)pointer - 1;
    const ta_word header = __atomic_load_n(young, __ATOMIC_ACQUIRE);
    const ta_word first_field = load(young + 1);
    const size_t words = ta_words(header);
    const uint8_t tag = (uint8_t)header;
    if (words == 1) {
      publish(place,
              (is_alone || header == MOVED ? first_field : await_copy(young)) + offset_bytes);
      return unscanned;
    }
    if (__builtin_expect(tag == Infix_tag || tag == Forward_tag, 0)) {
      if (!is_rare)
        return move_rare(copier, unscanned, place, pointer);
      if (tag == Infix_tag) {
        offset_bytes = Infix_offset_hd(header);
        pointer -= offset_bytes;
        continue;
      }
      if (can_skip_forward(copier, young, first_field)) {
        if (!is_young(copier, first_field)) {
          publish(place, first_field);
          return unscanned;
        }
        pointer = first_field;
        continue;
      }
    }

    ta_prefetch_nearby(young);
    ta_word *const block = allocate(copier, words);
    /* Nothing scans a string later, and a rival may read the headers inside a closure. */
    if (__builtin_expect(tag >= Closure_tag, 0))
      copy_rest(is_alone, block, young, words);
    block[0] = (header & ~(ta_word)TA_COLOUR_MASK) | copier->colour;
    block[1] = first_field;
    if (__builtin_expect(!claim(is_alone, young, header, block), 0)) {
      publish(place, await_copy(young) + offset_bytes);
      return unscanned;
    }
    publish(place, (ta_word)(block + 1) + offset_bytes);
    if (tag >= No_scan_tag)
      return unscanned;
    if (__builtin_expect(words > 2, 1)) {
      block[2] = (ta_word)unscanned;
      return young;
    }
    /* A block of one field has no room for a link, and needs none. */
    if (!is_young(copier, first_field))
      return unscanned;
    place = block + 1;
    pointer = first_field;
  }
}

static __attribute__((noinline)) ta_word *move_rare(struct ta_copier *copier, ta_word *unscanned,
                                                    ta_word *place, ta_word pointer) {
  return move(copier, copier->is_alone, true, unscanned, place, pointer);
}
/* NOLINTEND(misc-no-recursion) */

/* Moves what the fields of unscanned blocks lead to. Field 0 has been copied; `field` goes through
 * the others of the young block, and `place` through those of its copy. */
INLINE void scan_pending(struct ta_copier *copier, bool is_alone, ta_word *unscanned) {
  while (unscanned != NULL) {
    const ta_word *field = unscanned + 2;
    ta_word *place = (ta_word *)load(unscanned + 1);
    const ta_word header = load(place - 1);
    const ta_word *const end = place + Wosize_hd(header);
    unscanned = (ta_word *)place[1];
    if (__builtin_expect(ta_tag(header) == Closure_tag, 0)) {
      const size_t skipped_words = Start_env_closinfo(*field) - 1;
      place[1] = *field;
      place += skipped_words;
      field += skipped_words;
      if (place + 1 == end)
        continue;
    } else if (__builtin_expect(ta_tag(header) == Cont_tag, 0)) {
      unscanned = scan_stack(copier, unscanned, *place);
    } else if (is_young(copier, *place)) {
      unscanned = move(copier, is_alone, false, unscanned, place, *place);
    }
    place++;
    do {
      if (is_young(copier, *field))
        unscanned = move(copier, is_alone, false, unscanned, place, *field);
      else
        *place = *field;
      field++;
    } while (++place < end);
  }
}

void ta_copier_move_root(void *context, value root, volatile value *place) {
  struct ta_copier *const copier = context;
  if (is_young(copier, (ta_word)root))
    copier->unscanned = move_rare(copier, copier->unscanned, (ta_word *)place, (ta_word)root);
}

INLINE void move_fields(struct ta_copier *copier, bool is_alone, value *const *fields,
                        size_t count) {
  ta_word *unscanned = copier->unscanned;
  for (size_t i = 0;; i++) {
    scan_pending(copier, is_alone, unscanned);
    if (i == count)
      break;
    ta_prefetch_remembered(fields + i, count - i);
    const ta_word field = load((ta_word *)fields[i]);
    unscanned = NULL;
    if (is_young(copier, field))
      unscanned = move(copier, is_alone, false, NULL, (ta_word *)fields[i], field);
  }
  copier->unscanned = NULL;
}

void ta_copier_move_fields(struct ta_copier *copier, value *const *fields, size_t count) {
  if (copier->is_alone)
    move_fields(copier, true, fields, count);
  else
    move_fields(copier, false, fields, count);
}

void ta_copier_finish(struct ta_copier *copier) {
  ta_copier_move_fields(copier, NULL, 0);
  ta_runs_close(&copier->runs);
  ta_count_allocation(Caml_state, copier->runs.words);
  copier->runs.words = 0;
  ta_heaps_report_sweeping(copier->runs.local);
}
