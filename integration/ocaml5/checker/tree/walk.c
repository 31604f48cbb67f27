#include "integration/ocaml5/checker/tree/walk.h"

#include "checker/history.h"
#include "checker/invariants/domains/world.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/violation.h"
#include "integration/ocaml5/checker/shared_heap.h"

/* A domain that is ending does not stop with the others, and may free its heap if that is empty. */
struct ta_local *ta_next_heap(const struct ta_local *local) {
  struct ta_world *const world = treealloc_world();
  pthread_mutex_lock(&world->lock);
  struct ta_local *next = local == NULL ? world->locals : local->next;
  while (next != NULL && ta_local_figures(next).words == 0)
    next = next->next;
  pthread_mutex_unlock(&world->lock);
  return next;
}

static void each_chunk(void (*visit)(struct ta_chunk chunk, void *context), void *context) {
  for (const struct ta_local *local = NULL; (local = ta_next_heap(local)) != NULL;)
    for (enum ta_space_kind kind = 0; kind < TA_SPACES; kind++)
      for (struct ta_chunk chunk = {0};
           (chunk = ta_space_chunk_from(&local->spaces[kind], chunk.end)).start != NULL;)
        visit(chunk, context);
}

/* The size of the red zone after a live block of `words`, or 0 if the block has another size. */
static size_t zone_words_after(const ta_word *block, size_t words) {
  const union ta_record *zone = ta_history_find(block + words);
  return zone != NULL && zone->state == TA_ZONE && zone->block_words == words ? zone->zone_words
                                                                              : 0;
}

/* The words from `block` to the next header that is not its red zone's, or 0 if its header is
 * wrong. */
static size_t whole_words(const ta_word *block, enum ta_state_of_block state, size_t room_words) {
  const size_t words = ta_words(*block);
  if (words > room_words)
    return 0;
  if (state != TA_LIVE)
    return words;
  const size_t zone_words = zone_words_after(block, words);
  return zone_words == 0 ? 0 : words + zone_words;
}

/* Reports a wrong header, or the overflow that reached it from the live block before. It returns
 * only for the header that a lost race for a continuation leaves, which it mends. */
TA_COLD static size_t examine(ta_word *block, ta_word *previous) {
  if (previous != NULL && ta_history_state(previous) == TA_LIVE)
    ta_major_check_block(previous, 0);
  if (ta_history_state(block) != TA_LIVE)
    ta_major_bad_header(block, 0);
  const size_t zone_words = ta_major_check_block(block, 0);
  return ta_words(*block) + zone_words;
}

void ta_chunk_each_kept(struct ta_chunk chunk, ta_used_block_visitor *visit, void *context) {
  for (ta_word *block = chunk.start, *previous = NULL; block < chunk.end;) {
    const enum ta_state_of_block state = ta_history_state(block);
    const size_t room_words = (size_t)(chunk.end - block);
    size_t words = whole_words(block, state, room_words);
    if (words == 0)
      words = examine(block, previous);
    if (state == TA_LIVE || state == TA_IN_QUARANTINE)
      visit(block, room_words, context);
    previous = block;
    block += words;
  }
}

struct visitor {
  ta_used_block_visitor *visit;
  void *context;
};

static void visit_chunk(struct ta_chunk chunk, void *context) {
  const struct visitor *visitor = context;
  ta_chunk_each_kept(chunk, visitor->visit, visitor->context);
}

static void visit_plainly(ta_word *block, size_t room_words, void *visit) {
  (void)room_words;
  ((void (*)(ta_word *))visit)(block);
}

bool ta_major_walk(void (*visit)(ta_word *block)) {
  each_chunk(visit_chunk, &(struct visitor){visit_plainly, (void *)visit});
  return true;
}

/* A damaged zone has been reported by now, but the program goes on if the finding was suppressed,
 * or was plain Valgrind's. */
static void write_zone_header(ta_word *block, size_t room_words, void *unused) {
  (void)room_words, (void)unused;
  const size_t words = ta_words(*block);
  if (ta_history_state(block) == TA_LIVE)
    block[words] = ta_filler_header(zone_words_after(block, words));
}

static void write_zone_headers(void *chunk) {
  ta_chunk_each_kept(*(const struct ta_chunk *)chunk, write_zone_header, NULL);
}

/* The second walk meets the headers that the first has passed, so it reports nothing and may run
 * outside Valgrind. */
static void visit_and_mend_chunk(struct ta_chunk chunk, void *context) {
  visit_chunk(chunk, context);
  ta_memcheck_bypass(write_zone_headers, &chunk);
}

/* Returns false if it has found a violation that the user suppresses. */
static bool holds(__typeof__(ta_check_slabs) *check) {
  struct ta_world *const world = treealloc_world();
  struct ta_violation violation;
  pthread_mutex_lock(&world->lock);
  const enum ta_verdict verdict =
      check(&(struct ta_world_view){world, ta_compaction_left, ta_memcheck_bypass}, &violation);
  pthread_mutex_unlock(&world->lock);
  if (verdict == TA_NO_MEMORY)
    ta_out_of_memory();
  if (verdict == TA_VIOLATED)
    ta_report_violation(&violation, 0);
  return verdict == TA_SOUND;
}

/* No dead block waits to be swept outside a pause (heap.c), so the kept blocks are all that are in
 * use. Any other shows in the totals. */
void ta_shared_heap_each_used(ta_used_block_visitor *visit, void *context) {
  const bool slabs_are_sound = holds(ta_check_slabs);
  each_chunk(visit_and_mend_chunk, &(struct visitor){visit, context});
  if (slabs_are_sound)
    holds(ta_check_spaces);
}

struct search {
  const ta_word *block;
  struct ta_adjacent adjacent;
};

static void search_chunk(struct ta_chunk chunk, void *context) {
  struct search *search = context;
  if (search->block < chunk.start || search->block >= chunk.end)
    return;
  const ta_word *block = chunk.start;
  for (size_t words; block <= search->block; block += words) {
    words = whole_words(block, ta_history_state(block), (size_t)(chunk.end - block));
    if (words == 0)
      return;
    if (block < search->block)
      search->adjacent.previous = block;
  }
  search->adjacent.next = block < chunk.end ? block : NULL;
}

struct ta_adjacent ta_shared_heap_adjacent(const ta_word *block) {
  struct search search = {.block = block};
  each_chunk(search_chunk, &search);
  return search.adjacent;
}

void treealloc_checker_verify(caml_domain_state *domain) {
  ta_memcheck_mute();
  caml_verify_heap_from_stw(domain);
  ta_memcheck_unmute();
}
