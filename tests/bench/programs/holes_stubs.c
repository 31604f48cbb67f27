/* Lets holes.ml choose the phase that Callgrind counts, and put small blocks in the major heap. */
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <valgrind/callgrind.h>

value holes_start_counting(value unit);
value holes_stop_counting(value unit);
value holes_allocate_small(value wosize);

value holes_allocate_small(value wosize) {
  const mlsize_t words = (mlsize_t)Long_val(wosize);
  const value bytes = caml_alloc_shr(words, String_tag);
  Field(bytes, words - 1) = 0; /* the padding of a string that is one byte short of its block */
  return bytes;
}

value holes_start_counting(value unit) {
  CALLGRIND_START_INSTRUMENTATION;
  return unit;
}

value holes_stop_counting(value unit) {
  CALLGRIND_STOP_INSTRUMENTATION;
  return unit;
}
