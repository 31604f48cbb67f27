/* The tree, through integration/ocaml4/tree/. */
#include "fuzz/freelist/subject.h"

#include "fuzz/freelist/system.h"
#include "integration/ocaml4/tree/barrier.h"
#include "integration/ocaml4/tree/chunks.h"
#include "integration/ocaml4/tree/state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* integration/ocaml4/tree/redirects has the runtime call these. */
int treealloc_lookup_for_marking(void *address);
void treealloc_promote_roots(void);
void treealloc_promote_root(value root, value *place);

extern uintnat caml_custom_major_ratio;

/* And these stand in for the parts of the runtime that it renames. */
value treealloc_stock_alloc_custom_mem(struct custom_operations *operations, uintnat bytes,
                                       mlsize_t outside_bytes);
value treealloc_stock_gc_compaction(value unit);
uintnat treealloc_stock_custom_major_ratio;
uintnat caml_percent_max = 1000000;

static value *local_root;

/* The harness marks by itself, and has no write barrier. */
void ta_barrier_flush(void) {
}

void subject_start(bool huge_pages, bool release) {
  char options[64];
  snprintf(options, sizeof options, "huge_pages=%d,release=%d", huge_pages, release);
  setenv("TREEALLOC_OPTIONS", options, 1);
  memset(&ta_backend, 0, sizeof ta_backend);
  treealloc_create_pool();
  caml_set_allocation_policy(caml_policy_best_fit);
  ta_backend.heap.holes.radix.source =
      (struct ta_node_source){system_allocate_node, system_free_node};
  ta_arena_init(&ta_backend.arena, system_arena_base(), huge_pages);
}

void subject_stop(void) {
  treealloc_destroy_pool();
}

const struct ta_heap *subject_tree(void) {
  return &ta_backend.heap;
}

size_t subject_held_words(void) {
  return ta_backend.trim.backoff.held_words;
}

bool subject_purges(void) {
  const struct ta_trim *const trim = &ta_backend.trim;
  const size_t kept_words = ta_trim_words_to_keep(trim) - TA_TRIM_SLACK_WORDS;
  const size_t footprint_words = ta_trim_footprint_words(trim, &ta_backend.arena);
  return ta_backend.options.release != 0 && subject_held_words() == 0 &&
         footprint_words >= kept_words + TA_HUGE_PAGE_BYTES / sizeof(ta_word);
}

value treealloc_stock_alloc_custom_mem(struct custom_operations *operations, uintnat bytes,
                                       mlsize_t outside_bytes) {
  (void)operations, (void)bytes, (void)outside_bytes;
  return Val_long(treealloc_stock_custom_major_ratio);
}

value treealloc_stock_gc_compaction(value unit) {
  return unit;
}

/* With the heap's size for a ratio, the scaled ratio is itself a size, and nothing is rounded. */
size_t subject_pressure_words(void) {
  caml_custom_major_ratio = (uintnat)Caml_state->stat_heap_wsz;
  return (size_t)Long_val(caml_alloc_custom_mem(NULL, 0, 0));
}

char *subject_new_chunk(size_t bytes) {
  return treealloc_new_chunk(bytes);
}

void subject_limit_allowance(size_t allowance) {
  if (ta_backend.heap.sweep_allowance == SIZE_MAX)
    model_fail("a slice has no bound on its sweeping");
  if (allowance < ta_backend.heap.sweep_allowance)
    ta_backend.heap.sweep_allowance = allowance;
}

int subject_lookup_for_marking(void *address) {
  return treealloc_lookup_for_marking(address);
}

void (*caml_scan_roots_hook)(scanning_action);

void caml_oldify_local_roots(void) {
  treealloc_promote_root(*local_root, local_root);
}

void subject_promote(value *root) {
  local_root = root;
  treealloc_promote_roots();
}
