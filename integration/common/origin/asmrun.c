/* The origin check for native code. For Dynlink's sake, ocamlopt puts in each program a marshalled
 * list, caml_globals_map, with the digest of every unit that is linked in. */
#include "integration/common/origin/origin.h"

#include <endian.h>
#include <string.h>

#pragma GCC visibility push(default)
/* The blocks of these two modules. A program need not link either. */
extern const char camlStdlib[] __attribute__((weak)), camlStdlib__Sys[] __attribute__((weak));
#pragma GCC visibility pop

/* A module's symbol can be defined although this program does not link the module: in a plug-in,
 * the dynamic linker binds it to the host's module, if the host is an OCaml program too. So the
 * address must also lie in the data of one of this program's own units. */
static bool is_linked(const char *module) {
  for (const struct ta_segment *data = caml_data_segments; data->begin != NULL; data++)
    if ((uintptr_t)data->begin <= (uintptr_t)module && (uintptr_t)module <= (uintptr_t)data->end)
      return true;
  return false;
}

void treealloc_verify_origin(void) {
  /* The header of marshalled data, whose numbers are big-endian. */
  struct {
    uint32_t magic, data_bytes, objects, words_32, words_64;
  } header;
  memcpy(&header, caml_globals_map, sizeof header);
  const size_t bytes = sizeof header + be32toh(header.data_bytes);
  if (is_linked(camlStdlib))
    ta_origin_require(caml_globals_map, bytes, ta_stdlib_code);
  if (is_linked(camlStdlib__Sys))
    ta_origin_require(caml_globals_map, bytes, ta_sys_code);
  caml_init_locale();
}
