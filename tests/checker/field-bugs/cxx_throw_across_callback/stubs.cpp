/* A C++ exception leaves an inner stub, unwinds the OCaml frames of a callback, and is
   caught in the outer stub: the runtime still believes that those frames exist. */
#include <caml/alloc.h>
#include <caml/callback.h>
#include <caml/fail.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdexcept>
#include <vector>

#define NOINLINE __attribute__((noinline))

static const std::vector<int> widths = {12, 30, 8, 16};

extern "C" NOINLINE value lookup_column_width(value column) {
#ifdef FIXED
  try {
    return Val_int(widths.at(Long_val(column)));
  } catch (const std::out_of_range &) {
  }
  caml_raise_not_found();
#else
  return Val_int(widths.at(Long_val(column)));
#endif
}

extern "C" NOINLINE value run_layout_pass(value measure, value columns) {
  CAMLparam2(measure, columns);
  CAMLlocal1(summary);
  long total = -1;
  try {
    value result = caml_callback_exn(measure, columns);
    if (!Is_exception_result(result))
      total = Long_val(result);
  } catch (const std::exception &) {
    total = -1;
  }
  summary = caml_alloc_sprintf("width %ld", total);
  CAMLreturn(summary);
}
