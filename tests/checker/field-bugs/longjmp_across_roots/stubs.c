/* A library's error handler jumps out of a helper that has local roots. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <setjmp.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

static jmp_buf on_error;

static NOINLINE void check_size(long size) {
  if (size % 3 == 0)
    longjmp(on_error, 1);
}

static NOINLINE value read_comment(long size) {
#ifdef FIXED
  check_size(size);
#endif
  CAMLparam0();
  CAMLlocal1(comment);
  comment = caml_alloc_string((size_t)size);
  memset(Bytes_val(comment), 'c', (size_t)size);
  check_size(size);
  CAMLreturn(comment);
}

NOINLINE value read_header(value size) {
  CAMLparam1(size);
  CAMLlocal1(header);
  if (setjmp(on_error) == 0)
    header = read_comment(Long_val(size));
  else
    header = caml_copy_string("damaged");
  CAMLreturn(header);
}
