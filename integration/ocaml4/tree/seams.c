#include "integration/ocaml4/tree/seams.h"

#include "alloc/domains/bits.h"
#include "integration/ocaml4/tree/state.h"

/* Chunks of the arena begin and end with units, so joining or parting them changes nothing about
 * which nodes the index needs. */
enum {
  HEAD_WORDS = sizeof(heap_chunk_head) / sizeof(ta_word),
  LEAST_CHUNK_WORDS = TA_UNIT_BYTES / sizeof(ta_word) - HEAD_WORDS,
};

static size_t unit_of(const void *address) {
  return ((uintptr_t)address - ta_backend.arena.base) / TA_UNIT_BYTES;
}

/* Moves the end of a chunk of the list. The marker has nothing left to scan in it. */
static void resize(char **link, const char *end) {
  char *const memory = Chunk_block(*link);
  ta_chunk_list_remove(link);
  ta_chunk_list_insert(link, ta_chunk_format(memory, (size_t)(end - memory)));
}

static bool touches_next(const char *chunk) {
  const char *const next = Chunk_next(chunk);
  return next == chunk + Chunk_size(chunk) + sizeof(heap_chunk_head) &&
         ta_arena_owns(&ta_backend.arena, chunk) && ta_arena_owns(&ta_backend.arena, next);
}

static void join_next(char **link) {
  char *const next = Chunk_next(*link);
  ta_word *const seam = Chunk_block(next);
  ta_chunk_list_remove(&Chunk_next(*link));
  resize(link, next + Chunk_size(next));
  *seam = ta_hole_header(HEAD_WORDS);
  ta_backend.seam_count += ta_bits_fill(ta_backend.seams, unit_of(seam), unit_of(seam) + 1, true);
}

void ta_seams_join(size_t live_words) {
  for (char **link = &caml_heap_start; *link != NULL && ta_chunk_words(*link) < live_words;) {
    if (touches_next(*link)) {
      join_next(link);
    } else {
      live_words -= ta_chunk_words(*link);
      link = &Chunk_next(*link);
    }
  }
}

void ta_seams_forget(struct ta_mapping mapping) {
  const size_t first = unit_of(mapping.start);
  if (ta_backend.seam_count > 0)
    ta_backend.seam_count -=
        ta_bits_fill(ta_backend.seams, first, first + mapping.bytes / TA_UNIT_BYTES, false);
}

/* The lowest seam in a hole that leaves a hole on each side of a new head, or NULL. */
static ta_word *seam_in(const ta_word *hole) {
  if (!ta_arena_owns(&ta_backend.arena, hole))
    return NULL;
  const size_t first = unit_of(hole + TA_MIN_HOLE_WORDS - 1) + 1;
  const size_t end = unit_of(hole + ta_words(*hole) - HEAD_WORDS - TA_MIN_HOLE_WORDS) + 1;
  const size_t unit = ta_bits_find(ta_backend.seams, first, end, true);
  return unit < end ? (ta_word *)(ta_backend.arena.base + unit * TA_UNIT_BYTES) : NULL;
}

static void part(char **link, ta_word *hole, ta_word *seam) {
  const ta_word *const hole_end = hole + ta_words(*hole);
  const size_t upper_bytes = (size_t)(*link + Chunk_size(*link) - (char *)seam);
  ta_heap_withdraw(&ta_backend.heap, hole);
  resize(link, (const char *)seam);
  ta_chunk_list_insert(&Chunk_next(*link), ta_chunk_format(seam, upper_bytes));
  ta_heap_add_free(&ta_backend.heap, hole, (size_t)(seam - hole));
  ta_heap_add_free(&ta_backend.heap, seam + HEAD_WORDS, (size_t)(hole_end - seam) - HEAD_WORDS);
  ta_seams_forget((struct ta_mapping){seam, TA_UNIT_BYTES});
}

void ta_seams_part(void) {
  struct ta_radix *const radix = &ta_backend.heap.holes.radix;
  char **link = &caml_heap_start;
  ta_heap_close_bump(&ta_backend.heap);
  ta_word *hole = ta_tree_lowest_fit(radix, LEAST_CHUNK_WORDS);
  while (hole != NULL && ta_backend.seam_count > 0) {
    ta_word *const next = ta_tree_next_fit(radix, hole, LEAST_CHUNK_WORDS);
    for (ta_word *seam; (seam = seam_in(hole)) != NULL; hole = seam + HEAD_WORDS) {
      while (*link + Chunk_size(*link) < (char *)seam)
        link = &Chunk_next(*link);
      part(link, hole, seam);
    }
    hole = next;
  }
}
