#include "integration/ocaml4/tree/give_back.h"

#include "integration/ocaml4/tree/chunks.h"
#include "integration/ocaml4/tree/state.h"

enum { PAGES_PER_SLICE = 8 };

static bool is_empty(const char *chunk) {
  return *(const ta_word *)chunk == ta_hole_header(ta_chunk_words(chunk));
}

/* Keeps the lowest of the empty chunks, which allocation reaches first, until there is enough. */
static void give_back_chunks(size_t words_to_keep) {
  size_t kept_words = 0;
  for (const char *chunk = caml_heap_start; chunk != NULL; chunk = Chunk_next(chunk))
    kept_words += is_empty(chunk) ? 0 : ta_chunk_words(chunk);
  for (char **link = &caml_heap_start; *link != NULL;) {
    char *chunk = *link;
    if (is_empty(chunk)) {
      /* A chunk far larger than what is missing goes too: growing again is cheaper than pacing the
       * GC by a heap that is mostly unused. */
      if (kept_words >= words_to_keep ||
          (kept_words > 0 && ta_chunk_words(chunk) > words_to_keep)) {
        ta_heap_withdraw(&ta_backend.heap, (ta_word *)chunk);
        ta_chunks_remove(link);
        ta_backend.released_chunks++;
        continue;
      }
      kept_words += ta_chunk_words(chunk);
    }
    link = &Chunk_next(chunk);
  }
  ta_backend_publish();
}

void ta_give_back_before_sweep(void) {
  if (ta_backend.options.release == 0)
    return;
  const size_t heap_words = (size_t)Caml_state->stat_heap_wsz;
  ta_trim_survey(&ta_backend.trim, &ta_backend.heap, &ta_backend.arena, heap_words);
  const size_t words_to_keep = ta_trim_words_to_keep(&ta_backend.trim);
  if (heap_words > words_to_keep)
    give_back_chunks(words_to_keep);
  /* A forced cycle has no slices to spread the work over, and no promise of a short pause. */
  if (!ta_backend.in_slice)
    ta_trim_purge(&ta_backend.trim, &ta_backend.heap, &ta_backend.arena, SIZE_MAX);
}

void ta_give_back_after_slice(void) {
  ta_trim_purge(&ta_backend.trim, &ta_backend.heap, &ta_backend.arena, PAGES_PER_SLICE);
}
