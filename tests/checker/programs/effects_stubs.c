/* Correct stubs, for any domain or fiber. */
#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/custom.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/threads.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum { TABLE_WOSIZE = 300 };

static atomic_long unfinalised;

value shared_join(value left, value right) {
  CAMLparam2(left, right);
  const size_t left_bytes = caml_string_length(left);
  const value both = caml_alloc_string(left_bytes + caml_string_length(right));
  memcpy(Bytes_val(both), String_val(left), left_bytes);
  memcpy(Bytes_val(both) + left_bytes, String_val(right), caml_string_length(right));
  CAMLreturn(both);
}

value shared_apply(value closure) {
  return caml_callback(closure, Val_unit);
}

value shared_store(value array, value index, value text) {
  Store_field(array, (size_t)Long_val(index), text);
  return Val_unit;
}

value shared_table(value text) {
  const value table = caml_alloc_shr(TABLE_WOSIZE, 0);
  for (size_t i = 0; i < TABLE_WOSIZE; i++)
    caml_initialize(&Field(table, i), text);
  return caml_check_urgent_gc(table);
}

value shared_pause(value text) {
  CAMLparam1(text);
  caml_release_runtime_system();
  sched_yield();
  caml_acquire_runtime_system();
  CAMLreturn(Val_long(caml_string_length(text)));
}

static void finalise(value resource) {
  unfinalised -= *(const long *)Data_custom_val(resource);
}

value shared_resource(value unit) {
  static struct custom_operations operations = {.identifier = "resource", .finalize = finalise};
  (void)unit;
  const value resource = caml_alloc_custom(&operations, sizeof(long), 0, 1);
  *(long *)Data_custom_val(resource) = 1;
  unfinalised++;
  return resource;
}

value shared_unfinalised(value unit) {
  (void)unit;
  return Val_long(unfinalised);
}

value shared_sum(value a, value b, value c, value d, value e, value f, value text) {
  CAMLparam1(text);
  caml_copy_double(1);
  const long numbers = Long_val(a) + Long_val(b) + Long_val(c) + Long_val(d) + Long_val(e);
  CAMLreturn(Val_long(numbers + Long_val(f) + (long)caml_string_length(text)));
}

value shared_sum_bytecode(const value *all, int count) {
  (void)count;
  return shared_sum(all[0], all[1], all[2], all[3], all[4], all[5], all[6]);
}
