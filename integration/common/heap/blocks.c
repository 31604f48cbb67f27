/* What is in a block, as timer/heap/host.h asks. */
#include "integration/common/heap/adapter.h"

#include <malloc.h>

static const struct caml_ba_array *owning_bigarray(value block) {
  if (Tag_val(block) != Custom_tag || Custom_ops_val(block) != &caml_ba_ops)
    return NULL;
  const struct caml_ba_array *const array = Caml_ba_array_val(block);
  return (array->flags & CAML_BA_MANAGED_MASK) == CAML_BA_MANAGED ? array : NULL;
}

/* The block may have been finalised, so its proxy must not be read. */
uintptr_t ta_host_bequest(uintptr_t block) {
  const struct caml_ba_array *const array = owning_bigarray((value)block);
  return array != NULL && array->proxy != NULL ? (uintptr_t)array->data : 0;
}

/* Nothing records the size of data that slices share, but malloc knows it. */
struct ta_holding ta_host_holding(uintptr_t block) {
  if (ta_heap_is_fiber((value)block))
    return (struct ta_holding){block, ta_heap_fiber_bytes((value)block), false};
  const struct caml_ba_array *const array = owning_bigarray((value)block);
  if (array == NULL)
    return (struct ta_holding){0};
  if (array->proxy == NULL)
    return (struct ta_holding){(uintptr_t)array->data,
                               caml_ba_byte_size((struct caml_ba_array *)array), false};
  return (struct ta_holding){(uintptr_t)array->proxy->data, malloc_usable_size(array->proxy->data),
                             true};
}

struct ta_fields ta_host_fields(uintptr_t block) {
  const uintptr_t *const start = (const uintptr_t *)block;
  const uintptr_t *const end = start + Wosize_val((value)block);
  const tag_t tag = Tag_val((value)block);
  if (tag >= No_scan_tag)
    return (struct ta_fields){end, end};
  if (tag == Closure_tag)
    return (struct ta_fields){start + Start_env_closinfo(Closinfo_val((value)block)), end};
  return tag >= Lazy_tag - 1 && ta_heap_is_fiber((value)block) ? ta_heap_fiber_fields((value)block)
                                                               : (struct ta_fields){start, end};
}

/* A native function of several arguments has a shared stub first, and its own code after that. */
static uintptr_t code_of(value closure) {
  if (!ta_is_native())
    return ta_host_address((uintptr_t)Field(closure, 0));
  const intnat arity = Arity_closinfo(Closinfo_val(closure));
  return (uintptr_t)Field(closure, arity == 0 || arity == 1 ? 0 : 2);
}

struct ta_shape ta_host_shape(uintptr_t block) {
  const value whole = (value)block;
  const size_t wosize = Wosize_val(whole);
  switch (Tag_val(whole)) {
  case Closure_tag:
    return (struct ta_shape){TA_FORM_CLOSURE, wosize, code_of(whole)};
  case Object_tag:
    return (struct ta_shape){TA_FORM_OBJECT, wosize, 0};
  case Lazy_tag:
  case Forward_tag:
    return (struct ta_shape){TA_FORM_LAZY, wosize, 0};
  case Abstract_tag:
    return (struct ta_shape){TA_FORM_ABSTRACT, wosize, 0};
  case String_tag:
    return (struct ta_shape){TA_FORM_STRING, wosize, 0};
  case Double_tag:
    return (struct ta_shape){TA_FORM_FLOAT, wosize, 0};
  case Double_array_tag:
    return (struct ta_shape){TA_FORM_FLOATS, wosize, 0};
  case Custom_tag:
    return Custom_ops_val(whole) == &caml_ba_ops
               ? (struct ta_shape){TA_FORM_BIGARRAY, wosize, 0}
               : (struct ta_shape){TA_FORM_CUSTOM, wosize,
                                   (uintptr_t)Custom_ops_val(whole)->identifier};
  case Lazy_tag - 1:
    return (struct ta_shape){ta_heap_is_fiber(whole) ? TA_FORM_FIBER : TA_FORM_BLOCK, wosize, 0};
  default:
    return (struct ta_shape){TA_FORM_BLOCK, wosize, 0};
  }
}
