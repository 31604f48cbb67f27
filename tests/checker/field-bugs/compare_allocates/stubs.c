/* A custom block's comparison allocates, while the runtime holds pointers to the blocks round it.
 */
#include <caml/alloc.h>
#include <caml/custom.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdio.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

#define Version_val(v) (*(long *)Data_custom_val(v))

static NOINLINE int compare_versions(value one, value other) {
  char left[32], right[32];
  snprintf(left, sizeof left, "v%ld", Version_val(one));
  snprintf(right, sizeof right, "v%ld", Version_val(other));
#ifdef FIXED
  return strcmp(left, right);
#else
  return strcmp(String_val(caml_copy_string(left)), right);
#endif
}

static struct custom_operations version_ops = {
    "example.version",          custom_finalize_default,    compare_versions,
    custom_hash_default,        custom_serialize_default,   custom_deserialize_default,
    custom_compare_ext_default, custom_fixed_length_default};

NOINLINE value make_version(value number) {
  value version = caml_alloc_custom(&version_ops, sizeof(long), 0, 1);
  Version_val(version) = Long_val(number);
  return version;
}
