/* A custom finaliser saves its own block in a registered root for reuse, but the
   collector frees the block all the same. */
#include <caml/alloc.h>
#include <caml/custom.h>
#include <caml/memory.h>
#include <caml/mlvalues.h>

#define NOINLINE __attribute__((noinline))

struct cursor {
  long slot, position;
};
#define Cursor_val(v) ((struct cursor *)Data_custom_val(v))

static value spare = Val_unit;
static long slots, spare_slot = -1;

static NOINLINE void release_cursor(value cursor) {
#ifdef FIXED
  spare_slot = Cursor_val(cursor)->slot;
#else
  spare = cursor;
#endif
}

static struct custom_operations cursor_ops = {"table.cursor",
                                              release_cursor,
                                              custom_compare_default,
                                              custom_hash_default,
                                              custom_serialize_default,
                                              custom_deserialize_default,
                                              custom_compare_ext_default,
                                              custom_fixed_length_default};

NOINLINE value init_cursor_pool(value unit) {
  (void)unit;
  caml_register_global_root(&spare);
  return Val_unit;
}

NOINLINE value open_cursor(value position) {
  value cursor = spare;
  spare = Val_unit;
  if (Is_long(cursor)) {
    cursor = caml_alloc_custom(&cursor_ops, sizeof(struct cursor), 0, 1);
    Cursor_val(cursor)->slot = spare_slot >= 0 ? spare_slot : slots++;
    spare_slot = -1;
  }
  Cursor_val(cursor)->position = Long_val(position);
  return cursor;
}

NOINLINE value cursor_position(value cursor) {
  return Val_long(Cursor_val(cursor)->position);
}
