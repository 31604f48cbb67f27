/* Stubs that keep the collector's rules, most of them narrowly. */
#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <caml/bigarray.h>
#include <caml/callback.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <caml/signals.h>
#include <caml/threads.h>
#include <caml/version.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAJOR_WOSIZE = 300, TEXT_BYTES = 64 };

/* No root is needed where nothing is allocated, */
value legal_length_unrooted(value text) {
  return Val_long(caml_string_length(text));
}

/* nor for an integer, */
value legal_pair_of_ints(value first, value second) {
  const value pair = caml_alloc_small(2, 0);
  Field(pair, 0) = first;
  Field(pair, 1) = second;
  return pair;
}

/* nor for a value whose last use comes before the allocation, */
value legal_copy_then_allocate(value text) {
  char copy[TEXT_BYTES];
  snprintf(copy, sizeof copy, "%s", String_val(text));
  return caml_copy_string(copy);
}

/* nor across caml_alloc_shr, which never collects. */
value legal_shared_unrooted(value row) {
  const value table = caml_alloc_shr(MAJOR_WOSIZE, 0);
  for (size_t i = 0; i < MAJOR_WOSIZE; i++)
    caml_initialize(&Field(table, i), row);
  return caml_check_urgent_gc(table);
}

/* On a young block, caml_modify does not read the field. */
value legal_modify_young(value text) {
  CAMLparam1(text);
  const value cell = caml_alloc_small(1, 0);
  caml_modify(&Field(cell, 0), text);
  CAMLreturn(cell);
}

/* An integer over an integer needs no barrier. */
value legal_overwrite_ints(value numbers) {
  for (size_t i = 0; i < Wosize_val(numbers); i++)
    Field(numbers, i) = Val_long(i);
  return Val_unit;
}

value legal_store_noalloc(value texts, value text) {
  Store_field(texts, 0, text);
  return Val_unit;
}

/* Two of the arguments come on the stack. */
value legal_join(value a, value i, value b, value j, value c, value k, value d, value e) {
  CAMLparam5(a, b, c, d, e);
  char text[TEXT_BYTES];
  caml_copy_string("a chance to collect");
  snprintf(text, sizeof text, "%s%d%s%d%s%d%s%s", String_val(a), Int_val(i), String_val(b),
           Int_val(j), String_val(c), Int_val(k), String_val(d), String_val(e));
  CAMLreturn(caml_copy_string(text));
}

value legal_join_bytecode(const value *v, int count) {
  (void)count;
  return legal_join(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]);
}

double legal_scale(double x, intnat factor, int64_t offset) {
  return x * (double)factor + (double)offset;
}

value legal_scale_bytecode(value x, value factor, value offset) {
  return caml_copy_double(legal_scale(Double_val(x), Long_val(factor), Int64_val(offset)));
}

value legal_describe(double x, intnat count) {
  return caml_alloc_sprintf("%g x %ld", x, (long)count);
}

value legal_describe_bytecode(value x, value count) {
  return legal_describe(Double_val(x), Long_val(count));
}

/* Raising drops the local roots. */
value legal_fail_with(value text) {
  CAMLparam1(text);
  caml_copy_string("a chance to collect");
  caml_failwith_value(text);
  CAMLnoreturn;
}

value legal_apply(value action) {
  CAMLparam1(action);
  CAMLreturn(caml_callback(action, Val_unit));
}

value legal_attempt(value action) {
  const value result = caml_callback_exn(action, Val_unit);
  return Is_exception_result(result) ? caml_copy_string("an exception") : result;
}

/* A bigarray's data lies outside the heap. */
value legal_sum_released(value array) {
  CAMLparam1(array);
  const unsigned char *data = Caml_ba_data_val(array);
  const intnat count = Caml_ba_array_val(array)->dim[0];
  long sum = 0;
  caml_release_runtime_system();
  for (intnat i = 0; i < count; i++)
    sum += data[i];
  caml_acquire_runtime_system();
  CAMLreturn(Val_long(sum));
}

value legal_signal_and_release(value text) {
  CAMLparam1(text);
  raise(SIGUSR1);
  caml_release_runtime_system();
  caml_acquire_runtime_system();
  caml_process_pending_actions();
  CAMLreturn(text);
}

static value kept = Val_unit;

value legal_keep(value text) {
  if (kept == Val_unit) {
    kept = text;
    caml_register_generational_global_root(&kept);
  } else {
    caml_modify_generational_global_root(&kept, text);
  }
  return Val_unit;
}

value legal_kept(value unit) {
  (void)unit;
  return kept;
}

/* OCaml 4 allows a naked pointer that never dangles. The others want a black header before it. */
#if OCAML_VERSION_MAJOR < 5 && !defined(NO_NAKED_POINTERS)
enum { STATIC_HEADER = 0 };
#else
enum { STATIC_HEADER = 1 << 10 | 3 << 8 | Abstract_tag };
#endif

value legal_static_pointer(value unit) {
  static long target[2] = {STATIC_HEADER};
  (void)unit;
  const value holder = caml_alloc_small(1, 0);
  Field(holder, 0) = (value)&target[1];
  return holder;
}

/* This EFAULT has nothing to do with the heap: the page is only readable. */
value legal_bad_address(value text) {
  int ends[2];
  char *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED || pipe(ends) != 0 || write(ends[1], String_val(text), 1) != 1)
    caml_failwith("no page or pipe");
  caml_release_runtime_system();
  const ssize_t bytes = read(ends[0], page, 1);
  caml_acquire_runtime_system();
  const int refused = bytes < 0 && errno == EFAULT;
  close(ends[0]);
  close(ends[1]);
  munmap(page, 1);
  return Val_bool(refused);
}
