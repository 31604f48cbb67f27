#include "integration/ocaml4/timer/chunks.h"

#include "integration/ocaml4/timer/internals.h"
#include "timer/walk.h"

static struct ta_heap_outline outline(void) {
  return (struct ta_heap_outline){(uint64_t)Caml_state->stat_heap_wsz, caml_fl_cur_wsz,
                                  (uint64_t)Caml_state->stat_major_collections};
}

static void walk(uint64_t at) {
  uint64_t words = 0;
  for (const char *chunk = caml_heap_start;
       chunk != NULL && words < (uint64_t)Caml_state->stat_heap_wsz; chunk = Chunk_next(chunk)) {
    ta_walk_add((const ta_word *)chunk, (const ta_word *)chunk + ta_chunk_words(chunk), true);
    words += ta_chunk_words(chunk);
  }
  ta_walk_end(caml_fl_cur_wsz, at);
}

void ta_chunks_survey_if_due(uint64_t at) {
  if (ta_walk_begin_if_due(outline()))
    walk(at);
}

void ta_chunks_survey_at_exit(uint64_t at) {
  if (ta_walk_begin_at_exit(outline()))
    walk(at);
}
