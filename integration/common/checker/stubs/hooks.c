/* Native code calls a [@@noalloc] external directly, so each such call instruction is made to call
 * a thunk instead. A byte that merely looks like one must never be changed: an instruction counts
 * only if its target is the start of a C function, and decoding its own function from the start
 * arrives at it. Calls that go through the linker's tables, or lie in a plug-in, stay as they are.
 */
#include "integration/common/checker/code.h"
#include "integration/common/checker/stubs/stubs.h"

#include <sys/mman.h>

/* For thunks.S. */
extern const char ta_thunks[];
struct ta_thunk {
  uintptr_t function, target;
  int64_t passes; /* calls to let through unseen; domains may race for them, to no harm */
} ta_thunk_table[TA_THUNKS];

enum { PASSES = 63 };

static size_t thunk_count;

/* Returns 0 once all are in use. */
static uintptr_t thunk_for(uintptr_t function, bool noalloc) {
  size_t i = 0;
  while (i < thunk_count && ta_thunk_table[i].function != function)
    i++;
  if (i == TA_THUNKS)
    return 0;
  ta_thunk_table[i] =
      (struct ta_thunk){function, function + (noalloc ? (i + 1) << TA_ADDRESS_LOG : 0), 0};
  thunk_count += i == thunk_count;
  return (uintptr_t)ta_thunks + TA_THUNK_BYTES * i;
}

void ta_hook_relax(uintptr_t target) {
  ta_thunk_table[(target >> TA_ADDRESS_LOG) - 1].passes = PASSES;
}

void ta_hook_primitives(void) {
  for (int i = 0; i < caml_prim_table.size; i++) {
    const uintptr_t function = (uintptr_t)caml_prim_table.contents[i];
    const uintptr_t thunk = ta_is_runtime_code(function) ? 0 : thunk_for(function, false);
    if (thunk != 0)
      caml_prim_table.contents[i] = (void *)thunk;
  }
}

static bool starts_an_instruction(const uint8_t *byte) {
  const uint8_t *next = (const uint8_t *)ta_code_function_start((uintptr_t)byte);
  for (size_t bytes = 0; next != NULL && next < byte; next += bytes)
    if ((bytes = ta_instruction_bytes(next)) == 0)
      return false;
  return next == byte;
}

/* If the system forbids changes to code, the call stays unseen. */
static void redirect(uint8_t *call, uintptr_t thunk) {
  void *const page = (void *)((uintptr_t)call & -ta_page_bytes());
  const size_t bytes = (size_t)(call + TA_CALL_BYTES - (uint8_t *)page);
  if (thunk == 0 || mprotect(page, bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
    return;
  ta_call_retarget(call, thunk);
  mprotect(page, bytes, PROT_READ | PROT_EXEC);
}

/* The linker's marks round the code of the program, or of the shared object that it is in. */
extern const char __ehdr_start[], __etext[];

static bool is_stub(uintptr_t target, struct ta_segment ocaml) {
  return target > (uintptr_t)__ehdr_start && target < (uintptr_t)__etext &&
         (target < (uintptr_t)ocaml.begin || target >= (uintptr_t)ocaml.end) &&
         !ta_is_runtime_code(target) && ta_code_function_start(target) == target &&
         !ta_is_linker_table((const uint8_t *)target);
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
    for (; (call = memchr(call, TA_CALL_OPCODE, (size_t)(code->end - (char *)call))); call++) {
      const uintptr_t target = ta_call_target((uintptr_t)call + TA_CALL_BYTES - 1);
      if (is_stub(target, ocaml) && starts_an_instruction(call))
        redirect(call, thunk_for(target, true));
    }
  }
}
