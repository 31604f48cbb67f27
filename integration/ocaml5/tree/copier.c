#include "integration/ocaml5/tree/copier.h"

#include "integration/ocaml5/releases/pacing.h"
#include "integration/ocaml5/tree/heaps.h"

#define INLINE static inline __attribute__((always_inline))

_Static_assert(TA_BUMP_WORDS == Whsize_wosize(Max_young_wosize), "promotion can always bump");
_Static_assert(Cont_tag < Lazy_tag && Lazy_tag < Closure_tag && Closure_tag < Infix_tag &&
                   Infix_tag < Forward_tag && Forward_tag + 1 == No_scan_tag,
               "the tags that need care are those from Cont_tag to below No_scan_tag");

/* The two headers of the protocol. Neither has fields, so no young block has one. */
enum { MOVED = 0, BEING_MOVED = 1 << 8 };

/* Remembered fields lie anywhere in the heap, so they are fetched this many entries early, and the
 * young blocks that they point to half as early. */
enum { PREFETCH_ENTRIES = 16 };

/* A list or a queue leads through the minor heap in one direction or the other, so the memory this
 * far from a moved block is fetched on both sides. */
enum { NEARBY_WORDS = 64 };

struct ta_copier ta_copier_start(void) {
  return (struct ta_copier){.local = ta_local_of(Caml_state->shared_heap),
                            .young_start = caml_minor_heaps_start,
                            .young_bytes = caml_minor_heaps_end - caml_minor_heaps_start,
                            .colour = ta_fresh_colour(),
                            .is_alone = caml_domain_alone() != 0};
}

/* One branch for both tests: the rotation moves an integer's tag bit to the top. */
INLINE bool is_young(const struct ta_copier *copier, ta_word word) {
  const uintptr_t offset = word - copier->young_start;
  return (offset >> 1 | offset << 63) < copier->young_bytes >> 1;
}

/* The minor heap is larger than the nearer caches, and a child is moved soon after its parent. To
 * avoid a branch, this fetches the parent again if the field is not young. */
INLINE void prefetch_if_young(const struct ta_copier *copier, const ta_word *parent,
                              ta_word field) {
  __builtin_prefetch(is_young(copier, field) ? (const ta_word *)field - 1 : parent, 1);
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

static __attribute__((noinline)) ta_word *allocate_slowly(struct ta_local *local, size_t words) {
  ta_word *const block = ta_local_allocate(local, words, TA_DENSE);
  if (block == NULL)
    ta_heaps_out_of_memory();
  return block;
}

/* A block for the copy, with its header. Allocation may wait for a lock and run finalisers, so it
 * comes before the claim, during which rivals spin. */
INLINE ta_word *allocate(struct ta_copier *copier, ta_word header) {
  const size_t words = ta_words(header);
  ta_word *block = ta_local_allocate_quickly(copier->local, words);
  if (__builtin_expect(block == NULL, 0))
    block = allocate_slowly(copier->local, words);
  copier->words += words;
  block[0] = (header & ~(ta_word)TA_COLOUR_MASK) | copier->colour;
  return block;
}

/* Tries to make `block` the copy of `young`. If a rival was quicker, `block` becomes garbage. */
INLINE bool claim(const struct ta_copier *copier, bool is_alone, ta_word *young, ta_word header,
                  ta_word *block) {
  if (!is_alone && !__atomic_compare_exchange_n(young, &header, BEING_MOVED, false,
                                                __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
    block[0] = ta_header(ta_words(block[0]), copier->colour, TA_ABSTRACT_TAG);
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
static __attribute__((noinline)) ta_word *scan_stack(ta_word *unscanned, ta_word stack) {
  struct ta_copier copier = ta_copier_start();
  copier.unscanned = unscanned;
  caml_scan_stack(ta_copier_move_root, SCANNING_ONLY_YOUNG_VALUES, &copier, Ptr_val((value)stack),
                  NULL);
  ta_count_allocation(Caml_state, copier.words);
  return copier.unscanned;
}

/* Moves the young block that `pointer` leads to, unless that is done, and updates `*place`. */
INLINE void move(struct ta_copier *copier, bool is_alone, ta_word *place, ta_word pointer) {
  for (size_t offset_bytes = 0;;) {
    ta_word *const young = (ta_word *)pointer - 1;
    const ta_word header = __atomic_load_n(young, __ATOMIC_ACQUIRE);
    const ta_word first_field = load(young + 1);
    const size_t words = ta_words(header);
    const unsigned tag = ta_tag(header);
    if (words == 1) {
      publish(place, (header == MOVED ? first_field : await_copy(young)) + offset_bytes);
      return;
    }
    size_t early_words = 2; /* of the copy, that must be there before a rival can see it */
    if (__builtin_expect(tag >= Closure_tag, 0)) {
      if (tag >= No_scan_tag) {
        early_words = words;
      } else if (tag == Closure_tag) {
        early_words = 1 + Start_env_closinfo(young[2]); /* for the headers inside it */
      } else if (tag == Infix_tag) {
        offset_bytes = Infix_offset_hd(header);
        pointer -= offset_bytes;
        continue;
      } else if (tag == Forward_tag && can_skip_forward(copier, young, first_field)) {
        if (!is_young(copier, first_field)) {
          publish(place, first_field);
          return;
        }
        pointer = first_field;
        continue;
      }
    }

    __builtin_prefetch(young + NEARBY_WORDS, 1);
    __builtin_prefetch(young - NEARBY_WORDS, 1);
    ta_word *const block = allocate(copier, header);
    block[1] = first_field;
    for (size_t i = 2; i < early_words; i++)
      block[i] = young[i];
    if (__builtin_expect(!claim(copier, is_alone, young, header, block), 0)) {
      publish(place, await_copy(young) + offset_bytes);
      return;
    }
    publish(place, (ta_word)(block + 1) + offset_bytes);
    if (tag >= No_scan_tag)
      return;
    if (words > 2) {
      block[2] = (ta_word)copier->unscanned;
      copier->unscanned = young;
      prefetch_if_young(copier, young, first_field);
      prefetch_if_young(copier, young, young[2]);
      return;
    }
    /* A block of one field has no room for a link, and needs none. */
    if (!is_young(copier, first_field))
      return;
    place = block + 1;
    pointer = first_field;
  }
}

INLINE void scan_pending(struct ta_copier *copier, bool is_alone) {
  while (copier->unscanned != NULL) {
    const ta_word *const young = copier->unscanned;
    ta_word *const block = (ta_word *)load(young + 1) - 1;
    const ta_word header = load(block);
    copier->unscanned = (ta_word *)block[2];
    size_t i = 2;
    if (__builtin_expect(ta_tag(header) == Closure_tag, 0)) {
      block[2] = young[2];
      i = 1 + Start_env_closinfo(young[2]);
    } else if (__builtin_expect(ta_tag(header) == Cont_tag, 0)) {
      copier->unscanned = scan_stack(copier->unscanned, block[1]);
    } else if (is_young(copier, block[1])) {
      move(copier, is_alone, block + 1, block[1]);
    }
    for (const size_t words = ta_words(header); i < words; i++) {
      const ta_word field = young[i];
      if (is_young(copier, field))
        move(copier, is_alone, block + i, field);
      else
        block[i] = field;
    }
  }
}

void ta_copier_move_root(void *context, value root, volatile value *place) {
  struct ta_copier *const copier = context;
  if (is_young(copier, (ta_word)root))
    move(copier, copier->is_alone, (ta_word *)place, (ta_word)root);
}

/* It works on a copy of the copier, which the compiler can keep in registers. */
INLINE void move_fields(struct ta_copier *shared, bool is_alone, value *const *fields,
                        size_t count) {
  struct ta_copier copier = *shared;
  for (size_t i = 0;; i++) {
    scan_pending(&copier, is_alone);
    if (i == count)
      break;
    if (count - i > PREFETCH_ENTRIES) {
      __builtin_prefetch(fields[i + PREFETCH_ENTRIES], 1);
      __builtin_prefetch((const ta_word *)load((ta_word *)fields[i + PREFETCH_ENTRIES / 2]) - 1, 1);
    }
    const ta_word field = load((ta_word *)fields[i]);
    if (is_young(&copier, field))
      move(&copier, is_alone, (ta_word *)fields[i], field);
  }
  *shared = copier;
}

void ta_copier_move_fields(struct ta_copier *copier, value *const *fields, size_t count) {
  if (copier->is_alone)
    move_fields(copier, true, fields, count);
  else
    move_fields(copier, false, fields, count);
}

void ta_copier_finish(struct ta_copier *copier) {
  ta_copier_move_fields(copier, NULL, 0);
  ta_count_allocation(Caml_state, copier->words);
  copier->words = 0;
  ta_heaps_report_sweeping(copier->local);
}
