#include "integration/ocaml4/tree/give_back.h"

#include "integration/ocaml4/tree/chunks.h"
#include "integration/ocaml4/tree/pressure.h"
#include "integration/ocaml4/tree/seams.h"
#include "integration/ocaml4/tree/state.h"

/* See the file `redirects`. */
TA_SHARED value caml_gc_compaction(value unit);
TA_SHARED value treealloc_stock_gc_compaction(value unit);

enum {
  PAGES_PER_SLICE = 8,
  /* To promote, mark and sweep a block takes about as long as to write this many words. */
  WORK_WORDS_PER_BLOCK = 128,
  /* As much as glibc's malloc may keep of the stock heap's chunks. */
  MOST_SPARE_BYTES_AFTER_REQUEST = 64 << 20,
};

static size_t footprint_words(void) {
  return ta_trim_footprint_words(&ta_backend.trim, &ta_backend.arena);
}

static void unmap_unheld_spares(void) {
  const size_t held_words = ta_backend.trim.backoff.held_words;
  if (footprint_words() > held_words)
    ta_spares_unmap(&ta_backend.spares, &ta_backend.arena,
                    Bsize_wsize(footprint_words() - held_words));
}

static bool is_empty(const char *chunk) {
  return *(const ta_word *)chunk == ta_hole_header(ta_chunk_words(chunk));
}

/* Keeps the lowest of the empty chunks, which allocation reaches first, until there is enough. */
static void give_back_chunks(size_t words_to_keep) {
  ta_pressure_before_shrinking();
  ta_seams_part();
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
  ta_trim_recount(&ta_backend.trim, &ta_backend.heap, &ta_backend.arena);
  ta_backend_publish();
}

static void survey(void) {
  const size_t work_words =
      (size_t)Caml_state->stat_minor_words + WORK_WORDS_PER_BLOCK * ta_backend.allocations;
  /* The timer takes its own blocks back out of the runtime's count, which can therefore fall. */
  const size_t new_words =
      work_words > ta_backend.surveyed_work_words ? work_words - ta_backend.surveyed_work_words : 0;
  ta_backend.surveyed_work_words = work_words;
  ta_trim_survey(&ta_backend.trim, &ta_backend.heap, &ta_backend.arena,
                 (size_t)Caml_state->stat_heap_wsz, new_words);
}

static void purge(size_t pages) {
  if (ta_backend.options.release != 0)
    ta_trim_purge(&ta_backend.trim, &ta_backend.heap, &ta_backend.arena, pages);
}

void ta_give_back_before_sweep(void) {
  survey();
  const size_t before_words = footprint_words();
  const size_t words_to_keep = ta_trim_words_to_keep(&ta_backend.trim);
  if (ta_backend.options.release != 0 && (size_t)Caml_state->stat_heap_wsz > words_to_keep)
    give_back_chunks(words_to_keep);
  unmap_unheld_spares();
  if (footprint_words() < before_words)
    ta_backoff_fell(&ta_backend.trim.backoff, before_words, footprint_words());
  /* A forced cycle has no slices to spread the work over, and no promise of a short pause. */
  if (!ta_backend.in_slice)
    purge(SIZE_MAX);
}

/* Spares are what malloc would have got back from the stock heap. */
static void yield_spares(void) {
  if (ta_backend.spares.bytes == 0 || ta_backend.options.release == 0)
    ta_peak_forget(&ta_backend.peak);
  else
    ta_spares_unmap(&ta_backend.spares, &ta_backend.arena, ta_peak_watch(&ta_backend.peak));
}

void ta_give_back_after_slice(void) {
  yield_spares();
  purge(PAGES_PER_SLICE);
}

void ta_give_back_after_compaction(void) {
  const size_t before_words = footprint_words();
  unmap_unheld_spares();
  ta_backoff_fell(&ta_backend.trim.backoff, before_words, footprint_words());
}

bool ta_give_back_spares(void) {
  const bool any = ta_backend.spares.bytes > 0;
  ta_spares_unmap(&ta_backend.spares, &ta_backend.arena, SIZE_MAX);
  ta_backend.trim.backoff = (struct ta_backoff){0};
  return any;
}

/* Gc.compact asks for memory to go back, even if it will be needed again. */
value caml_gc_compaction(value unit) {
  const value result = treealloc_stock_gc_compaction(unit);
  if (ta_backend.spares.bytes > MOST_SPARE_BYTES_AFTER_REQUEST)
    ta_spares_unmap(&ta_backend.spares, &ta_backend.arena,
                    ta_backend.spares.bytes - MOST_SPARE_BYTES_AFTER_REQUEST);
  return result;
}
