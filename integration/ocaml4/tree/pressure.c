#include "integration/ocaml4/tree/pressure.h"

#include "integration/ocaml4/tree/state.h"

/* See the file `redirects`. Gc.get and Gc.set see the first ratio, and custom blocks the second. */
TA_SHARED uintnat caml_custom_major_ratio = Custom_major_ratio_def;
TA_SHARED extern uintnat treealloc_stock_custom_major_ratio;
TA_SHARED value treealloc_stock_alloc_custom_mem(struct custom_operations *operations,
                                                 uintnat bytes, mlsize_t outside_bytes);
TA_SHARED extern uintnat caml_percent_max;

/* From this max_overhead up, the runtime never compacts by itself. */
enum { NEVER_COMPACT = 1000000 };

void ta_pressure_before_shrinking(void) {
  if (ta_backend.unshrunk_words < (size_t)Caml_state->stat_heap_wsz)
    ta_backend.unshrunk_words = (size_t)Caml_state->stat_heap_wsz;
}

/* The stock heap would be compacted once its free space passed max_overhead. */
void ta_pressure_after_cycle(void) {
  const double used_words = (double)((size_t)Caml_state->stat_heap_wsz - caml_fl_cur_wsz);
  if (caml_percent_max < NEVER_COMPACT &&
      (double)ta_backend.unshrunk_words > used_words * (double)(100 + caml_percent_max) / 100)
    ta_backend.unshrunk_words = 0;
}

void ta_pressure_after_compaction(void) {
  ta_backend.unshrunk_words = 0;
}

value caml_alloc_custom_mem(struct custom_operations *operations, uintnat bytes,
                            mlsize_t outside_bytes) {
  const size_t heap_words = (size_t)Caml_state->stat_heap_wsz;
  uintnat ratio = caml_custom_major_ratio;
  uintnat product = 0;
  if (ta_backend.unshrunk_words > heap_words &&
      !__builtin_mul_overflow(ratio, ta_backend.unshrunk_words, &product))
    ratio = product / heap_words;
  treealloc_stock_custom_major_ratio = ratio;
  return treealloc_stock_alloc_custom_mem(operations, bytes, outside_bytes);
}
