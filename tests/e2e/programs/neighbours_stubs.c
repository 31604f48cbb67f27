#include <caml/mlvalues.h>

#include <malloc.h>
#include <stdlib.h>

value neighbours_is_mapped_alone(value bytes);

/* Whether malloc maps blocks of this size by themselves, which rounds them up to whole pages. The
 * first few may still fit in free memory, so the last of many decides. */
value neighbours_is_mapped_alone(value bytes) {
  enum { COUNT = 200, MOST_ROUNDING_BYTES = 32 };
  void *blocks[COUNT];
  for (size_t i = 0; i < COUNT; i++)
    blocks[i] = malloc((size_t)Long_val(bytes));
  const size_t usable_bytes = malloc_usable_size(blocks[COUNT - 1]);
  for (size_t i = 0; i < COUNT; i++)
    free(blocks[i]);
  return Val_bool(usable_bytes > (size_t)Long_val(bytes) + MOST_ROUNDING_BYTES);
}
