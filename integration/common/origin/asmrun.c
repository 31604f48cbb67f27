/* Native code lists the digest of each unit that it was linked from, for Dynlink. */
#include "integration/common/origin/origin.h"

#include <endian.h>
#include <string.h>

#pragma GCC visibility push(default)
/* Each is there only if that unit was linked. */
extern const char camlStdlib[] __attribute__((weak)), camlStdlib__Sys[] __attribute__((weak));
#pragma GCC visibility pop

void treealloc_verify_origin(void) {
  struct {
    uint32_t magic, data_bytes, objects, words_32, words_64;
  } header;
  memcpy(&header, caml_globals_map, sizeof header);
  const size_t bytes = sizeof header + be32toh(header.data_bytes);
  if (camlStdlib != NULL)
    ta_origin_require(caml_globals_map, bytes, ta_stdlib_code);
  if (camlStdlib__Sys != NULL)
    ta_origin_require(caml_globals_map, bytes, ta_sys_code);
  caml_init_locale();
}
