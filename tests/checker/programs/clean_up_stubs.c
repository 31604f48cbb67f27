/* The custom blocks of clean_up.ml. Each holds its own size in bytes. */
#define CAML_NAME_SPACE
#include <caml/alloc.h>
#include <caml/custom.h>
#include <stdio.h>
#include <string.h>

enum { SMALL_BYTES = 16, LARGE_BYTES = 8000 };

static size_t bytes_of(value handle) {
  return *(const size_t *)Data_custom_val(handle);
}

static void finalise(value handle) {
  printf("finalised %s\n", bytes_of(handle) == SMALL_BYTES ? "small" : "large");
}

static void finalise_reading_past(value handle) {
  printf("%d\n", ((const char *)Data_custom_val(handle))[bytes_of(handle)]);
}

static void finalise_allocating(value handle) {
  (void)handle;
  puts(String_val(caml_copy_string("allocated")));
}

value clean_up_make(value fault, value large) {
  static struct custom_operations operations = {.identifier = "clean_up"};
  operations.finalize = strcmp(String_val(fault), "reads-past") == 0  ? finalise_reading_past
                        : strcmp(String_val(fault), "allocates") == 0 ? finalise_allocating
                                                                      : finalise;
  const size_t bytes = Bool_val(large) ? LARGE_BYTES : SMALL_BYTES;
  const value handle = caml_alloc_custom(&operations, bytes, 0, 1);
  *(size_t *)Data_custom_val(handle) = bytes;
  return handle;
}
