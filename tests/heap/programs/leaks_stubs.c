#define CAML_INTERNALS
#include <caml/custom.h>
#include <caml/memory.h>
#include <caml/roots.h>
#include <stdlib.h>
#include <string.h>

static value last_event;

value keep_in_static_root(value kept) {
  last_event = kept;
  caml_register_global_root(&last_event);
  return Val_unit;
}

value keep_in_allocated_root(value kept) {
  value *const root = caml_stat_alloc(sizeof *root);
  *root = kept;
  caml_register_generational_global_root(root);
  return Val_unit;
}

static void release(value owner) {
  caml_stat_free(*(void **)Data_custom_val(owner));
}

static struct custom_operations operations = {.identifier = "leaks.buffer", .finalize = release};

static value fill(value owner, size_t bytes) {
  *(void **)Data_custom_val(owner) = memset(caml_stat_alloc(bytes), 1, bytes);
  return owner;
}

value own_declared(value size) {
  const size_t bytes = (size_t)Long_val(size);
  return fill(caml_alloc_custom_mem(&operations, sizeof(void *), bytes), bytes);
}

value own_undeclared(value size) {
  return fill(caml_alloc_custom(&operations, sizeof(void *), 0, 1), (size_t)Long_val(size));
}

value take_roots_hook(value unit) {
  caml_scan_roots_hook = NULL;
  return unit;
}
