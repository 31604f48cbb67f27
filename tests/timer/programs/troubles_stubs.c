/* Custom blocks that own memory from malloc, for troubles.ml. */
#include <caml/custom.h>
#include <caml/mlvalues.h>

#include <stdlib.h>
#include <string.h>

static void *volatile latest; /* keeps the compiler from dropping a block that nothing reads */

static void finalise(value owner) {
  free(*(void **)Data_custom_val(owner));
}

static struct custom_operations operations = {.identifier = "troubles.owner", .finalize = finalise};

static void *touched(void *block, size_t bytes) {
  if (block == NULL)
    abort();
  latest = block;
  return memset(block, 1, bytes);
}

value make_silent_owner(value size) {
  const size_t bytes = (size_t)Long_val(size);
  const value owner = caml_alloc_custom(&operations, sizeof(void *), 0, 1);
  *(void **)Data_custom_val(owner) = touched(malloc(bytes), bytes);
  return owner;
}

value make_honest_owner(value size) {
  const size_t bytes = (size_t)Long_val(size);
  const value owner = caml_alloc_custom_mem(&operations, sizeof(void *), bytes);
  *(void **)Data_custom_val(owner) = touched(malloc(bytes), bytes);
  return owner;
}

value take_and_free(value size) {
  const size_t bytes = (size_t)Long_val(size);
  free(touched(realloc(touched(calloc(1, bytes / 2), 1), bytes), bytes));
  return Val_unit;
}
