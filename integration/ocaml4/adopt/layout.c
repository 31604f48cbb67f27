#include "integration/ocaml4/adopt/layout.h"

#include "integration/ocaml4/runtime.h"

#define DIFFERS(what) what " not laid out as in OCaml " OCAML_VERSION_STRING

static bool is_chunk(char *chunk, size_t most_words) {
  return Is_in_heap(chunk) && Chunk_size(chunk) % sizeof(ta_word) == 0 &&
         ta_chunk_words(chunk) > 0 && ta_chunk_words(chunk) <= most_words &&
         Chunk_block(chunk) < (void *)chunk && Is_in_heap(chunk + Chunk_size(chunk) - 1);
}

static bool chunks_match_totals(void) {
  size_t words_left = (size_t)Caml_state->stat_heap_wsz;
  intnat chunks = 0;
  for (char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk), chunks++) {
    if (!is_chunk(chunk, words_left))
      return false;
    words_left -= ta_chunk_words(chunk);
  }
  return chunks > 0 && words_left == 0 && chunks == Caml_state->stat_heap_chunks;
}

/* Checks that the blocks of each chunk end exactly where the chunk does. The blue (free) blocks may
 * add up to less than caml_fl_cur_wsz, because best-fit also counts some white remnants as free. */
static bool blocks_tile_chunks(void) {
  size_t blue_words = 0;
  for (const char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk)) {
    const ta_word *const words = (const ta_word *)chunk;
    size_t offset = 0;
    for (; offset < ta_chunk_words(chunk); offset += ta_words(words[offset]))
      if (ta_colour(words[offset]) == TA_BLUE)
        blue_words += ta_words(words[offset]);
    if (offset != ta_chunk_words(chunk))
      return false;
  }
  return blue_words <= caml_fl_cur_wsz;
}

const char *ta_layout_check(void) {
  if (!chunks_match_totals())
    return DIFFERS("its heap's chunks are");
  return blocks_tile_chunks() ? NULL : DIFFERS("its heap's blocks are");
}
