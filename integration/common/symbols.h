/* The symbols that cross between our code and a runtime of either family. Each runtime.h includes
 * this after the runtime's own headers. */
#ifndef TREEALLOC_INTEGRATION_COMMON_SYMBOLS_H
#define TREEALLOC_INTEGRATION_COMMON_SYMBOLS_H

#include <stdbool.h>

/* For a symbol that the runtime's own objects define or call, under the name that a `redirects`
 * file gives it. All our other symbols are made local, so they cannot clash with a program's. */
#define TA_SHARED __attribute__((visibility("default")))

/* caml_next_frame_descriptor and the tables of segments exist only in native programs, and
 * caml_prim_table only in bytecode ones. They are declared weak, so that one object serves both,
 * and each is NULL where it is missing. A table of segments ends with a NULL `begin`. */
#pragma weak caml_next_frame_descriptor
struct ta_segment {
  const char *begin, *end;
};
extern TA_SHARED __attribute__((weak)) const struct ta_segment caml_data_segments[],
    caml_code_segments[];
extern TA_SHARED __attribute__((weak)) struct ext_table caml_prim_table;

static inline bool ta_is_native(void) {
  return caml_next_frame_descriptor != NULL;
}

#endif
