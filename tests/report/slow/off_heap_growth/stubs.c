#include <caml/custom.h>
#include <caml/fail.h>
#include <caml/mlvalues.h>
#include <stdlib.h>
#include <string.h>

struct context {
  unsigned char *window;
  size_t size;
};
#define Context_val(v) ((struct context *)Data_custom_val(v))

static void free_context(value context) {
  free(Context_val(context)->window);
}

static struct custom_operations context_ops = {"codec.context",
                                               free_context,
                                               custom_compare_default,
                                               custom_hash_default,
                                               custom_serialize_default,
                                               custom_deserialize_default,
                                               custom_compare_ext_default,
                                               custom_fixed_length_default};

value create_compression_context(value window_size) {
  size_t size = (size_t)Long_val(window_size);
  value context = caml_alloc_custom(&context_ops, sizeof(struct context), 0, 1);
  Context_val(context)->size = size;
  Context_val(context)->window = malloc(size);
  if (Context_val(context)->window == NULL)
    caml_raise_out_of_memory();
  memset(Context_val(context)->window, 0x20, size);
  return context;
}

value compress_message(value context, value message) {
  const struct context *c = Context_val(context);
  size_t length = caml_string_length(message), matches = 0;
  for (size_t i = 0; i < c->size; i += 3)
    matches += c->window[i] == Byte_u(message, i & 7);
  return Val_long(length + matches % 1000);
}
