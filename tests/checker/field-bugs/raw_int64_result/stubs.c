/* The stub returns a bare int64_t, though the external does not say [@unboxed]. */
#include <caml/alloc.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

#ifdef FIXED
NOINLINE value file_offset(value block) {
  return caml_copy_int64(4096 * Long_val(block));
}
#else
NOINLINE int64_t file_offset(value block) {
  return 4096 * Long_val(block);
}
#endif
