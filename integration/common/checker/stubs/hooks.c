#include "integration/common/checker/stubs/hooks.h"

#include "checker/image.h"
#include "checker/memcheck.h"
#include "checker/outages.h"
#include "integration/common/arch/machine.h"
#include "integration/common/arch/thunks.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/trace.h"
#include "integration/common/family.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>

void ta_hook_primitives(void) {
  for (int i = 0; i < caml_prim_table.size; i++) {
    const uintptr_t function = (uintptr_t)caml_prim_table.contents[i];
    const uintptr_t thunk = ta_is_runtime_code(function) ? 0 : ta_thunk_for(function, false);
    if (thunk != 0)
      caml_prim_table.contents[i] = (void *)thunk;
  }
}

/* Bytes in the middle of another instruction may look like a call, and must never be changed. So we
 * decode the function that holds them from its start. */
static bool starts_an_instruction(const uint8_t *place) {
  const uint8_t *function = (const uint8_t *)ta_trace_function_start((uintptr_t)place);
  return function != NULL && ta_starts_an_instruction(function, place);
}

/* The page stays executable while it is written to. A system that forbids that, as with
 * PR_SET_MDWE, would not let it become executable again either. */
static void redirect(uint8_t *call, uintptr_t thunk) {
  void *const page = (void *)((uintptr_t)call & -ta_page_bytes());
  const size_t bytes = (size_t)(call + TA_CALL_BYTES - (uint8_t *)page);
  if (thunk == 0)
    return;
  if (mprotect(page, bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    ta_outage_announce(TA_OUTAGE_NOALLOC, errno);
    return;
  }
  ta_call_retarget(call, thunk);
  mprotect(page, bytes, PROT_READ | PROT_EXEC);
}

/* With -fno-plt, a stub that only calls a library's function has the same code as an entry of the
 * linker's table. Only the stub has a name. */
static bool is_table_entry(uintptr_t target) {
  Dl_info symbol;
  return ta_is_linker_table((const uint8_t *)target) &&
         (dladdr((const void *)target, &symbol) == 0 || (uintptr_t)symbol.dli_saddr != target);
}

/* Whether `target` is the start of a C function in this file, outside the runtime. `ocaml` spans
 * all the compiled OCaml code. */
static bool is_stub(uintptr_t target, struct ta_segment ocaml) {
  return ta_image_is_executable(target) &&
         (target < (uintptr_t)ocaml.begin || target >= (uintptr_t)ocaml.end) &&
         !ta_is_runtime_code(target) && ta_trace_function_start(target) == target &&
         !is_table_entry(target);
}

void ta_hook_noalloc_calls(void) {
  if (!ta_is_native())
    return;
  struct ta_segment ocaml = caml_code_segments[0];
  for (const struct ta_segment *code = caml_code_segments; code->begin != NULL; code++) {
    ocaml.begin = code->begin < ocaml.begin ? code->begin : ocaml.begin;
    ocaml.end = code->end > ocaml.end ? code->end : ocaml.end;
  }
  for (const struct ta_segment *code = caml_code_segments; code->begin != NULL; code++) {
    uint8_t *call = (uint8_t *)code->begin;
    for (; (call = ta_call_search(call, (const uint8_t *)code->end)) != NULL; call++) {
      const uintptr_t target = ta_call_target((uintptr_t)call + TA_CALL_BYTES - 1);
      if (is_stub(target, ocaml) && starts_an_instruction(call))
        redirect(call, ta_thunk_for(target, true));
    }
  }
}
