#include "integration/common/checker/code.h"

#include "checker/symbols.h"
#include "integration/common/checker/checker.h"
#include "integration/common/family.h"

bool ta_is_ocaml_code(uintptr_t pc) {
  /* The code fragment that held the last `pc`, which saves most look-ups. It stays valid, because
   * native code is never unloaded. */
  static _Thread_local uintptr_t start;
  static _Thread_local uintptr_t bytes;
  if (pc - start < bytes)
    return true;
  const struct code_fragment *fragment =
      ta_is_native() && !ta_is_runtime_code(pc) ? caml_find_code_fragment_by_pc((char *)pc) : NULL;
  if (fragment == NULL)
    return false;
  start = (uintptr_t)fragment->code_start;
  bytes = (uintptr_t)fragment->code_end - start;
  return true;
}

bool ta_is_c_variable(const void *address) {
  for (const struct ta_segment *data = caml_data_segments; data != NULL && data->begin != NULL;
       data++)
    if (address >= (const void *)data->begin && address < (const void *)data->end)
      return false;
  return ta_elf_object_of((uintptr_t)address) == ta_elf_object_of((uintptr_t)&ta_checker);
}
