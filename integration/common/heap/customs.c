/* Samples custom blocks, for the memory that they own outside the heap. */
#include "integration/common/heap/adapter.h"

/* caml_alloc_custom takes an amount and its limit, in any unit. They are taken for bytes if they
 * are too large to be a count of files or windows. */
enum { LEAST_BYTES = 16, LEAST_LIMIT_BYTES = 1 << 16 };

TA_SHARED value treealloc_alloc_custom(struct custom_operations *operations, uintnat size,
                                       mlsize_t amount, mlsize_t limit);

/* A bigarray that declares nothing is a slice, or has data that is not its own. */
void ta_heap_note_custom(value block, uint64_t bytes) {
  const struct custom_operations *const operations = Custom_ops_val(block);
  if (bytes != 0)
    ta_sample_off_heap(ta_heap_sampler(), (uintptr_t)block, ta_heap_is_young(block),
                       Wsize_bsize(bytes + sizeof block - 1));
  else if (operations->finalize != NULL && operations != &caml_ba_ops)
    ta_sample_undeclared(ta_heap_sampler(), (uintptr_t)block, ta_heap_is_young(block));
}

value treealloc_alloc_custom(struct custom_operations *operations, uintnat size, mlsize_t amount,
                             mlsize_t limit) {
  if (operations->finalize == NULL)
    return caml_alloc_custom(operations, size, amount, limit);
  const value block = caml_alloc_custom(operations, size, amount, limit);
  ta_heap_note_custom(block, amount >= LEAST_BYTES && limit >= LEAST_LIMIT_BYTES ? amount : 0);
  return block;
}
