/* A bigarray is made over memory that a custom block owns, and does not keep that block alive. */
#include <caml/alloc.h>
#include <caml/bigarray.h>
#include <caml/custom.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))

struct image {
  unsigned char *pixels;
  long bytes;
};
#define Image_val(v) ((struct image *)Data_custom_val(v))

static NOINLINE void free_image(value image) {
  free(Image_val(image)->pixels);
}

static struct custom_operations image_ops = {"example.image",
                                             free_image,
                                             custom_compare_default,
                                             custom_hash_default,
                                             custom_serialize_default,
                                             custom_deserialize_default,
                                             custom_compare_ext_default,
                                             custom_fixed_length_default};

NOINLINE value create_image(value bytes) {
  value image = caml_alloc_custom(&image_ops, sizeof(struct image), 0, 1);
  *Image_val(image) = (struct image){malloc((size_t)Long_val(bytes)), Long_val(bytes)};
  memset(Image_val(image)->pixels, 3, (size_t)Long_val(bytes));
  return image;
}

NOINLINE value image_pixels(value image) {
  CAMLparam1(image);
  CAMLlocal1(view);
  struct image source = *Image_val(image);
#ifdef FIXED
  view = caml_ba_alloc_dims(CAML_BA_UINT8 | CAML_BA_C_LAYOUT, 1, NULL, source.bytes);
  memcpy(Caml_ba_data_val(view), source.pixels, source.bytes);
#else
  view = caml_ba_alloc_dims(CAML_BA_UINT8 | CAML_BA_C_LAYOUT, 1, source.pixels, source.bytes);
#endif
  CAMLreturn(view);
}
