#include "integration/common/checker/trace.h"

#include "checker/outages.h"
#include "checker/stacks.h"
#include "checker/symbols.h"
#include "integration/common/arch/thunks.h"
#include "integration/common/checker/code.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/family.h"

#include <dlfcn.h>
#include <string.h>
#include <unwind.h>

/* libgcc's unwinder, loaded at run time so that programs need not link with it. libc's backtrace
 * uses the same one but cannot be told where to stop, and we must stop at OCaml code, whose
 * unwind tables are not all safe to follow. */
static __typeof__(_Unwind_Backtrace) *unwind;
static __typeof__(_Unwind_GetIPInfo) *frame_pc;
static __typeof__(_Unwind_FindEnclosingFunction) *function_before;
static __typeof__(_Unwind_GetCFA) *frame_stack;
static __typeof__(_Unwind_SetGR) *set_register;
static __typeof__(_Unwind_SetIP) *set_pc;
static __typeof__(_Unwind_RaiseException) *throw_exception;

/* A static program has a copy of the unwinder linked in, and a loaded one would not find its code.
 */
#pragma weak _Unwind_Backtrace
#pragma weak _Unwind_GetIPInfo
#pragma weak _Unwind_FindEnclosingFunction
#pragma weak _Unwind_GetCFA
#pragma weak _Unwind_SetGR
#pragma weak _Unwind_SetIP
#pragma weak _Unwind_RaiseException

static bool has_unwinder(void) {
  return unwind != NULL && frame_pc != NULL && function_before != NULL && frame_stack != NULL;
}

#define FIND(library, name) ((library) == NULL ? (name) : (__typeof__(name) *)dlsym(library, #name))

static void find_unwinder(void *library) {
  unwind = FIND(library, _Unwind_Backtrace);
  frame_pc = FIND(library, _Unwind_GetIPInfo);
  function_before = FIND(library, _Unwind_FindEnclosingFunction);
  frame_stack = FIND(library, _Unwind_GetCFA);
  set_register = FIND(library, _Unwind_SetGR);
  set_pc = FIND(library, _Unwind_SetIP);
  throw_exception = FIND(library, _Unwind_RaiseException);
}

void ta_trace_start(void) {
  find_unwinder(NULL);
  if (!has_unwinder())
    find_unwinder(dlopen("libgcc_s.so.1", RTLD_NOW));
  if (!has_unwinder())
    ta_outage_announce(TA_OUTAGE_UNWINDER, 0);
}

bool ta_trace_can_throw(void) {
  return set_register != NULL && set_pc != NULL && throw_exception != NULL;
}

void ta_trace_resume_at(struct _Unwind_Context *frame, uintptr_t pc,
                        struct _Unwind_Exception *exception) {
  set_register(frame, __builtin_eh_return_data_regno(0), (uintptr_t)exception);
  set_pc(frame, pc);
}

void ta_trace_throw(struct _Unwind_Exception *exception) {
  throw_exception(exception);
}

uintptr_t ta_trace_function_start(uintptr_t pc) {
  return function_before == NULL ? 0 : (uintptr_t)function_before((void *)(pc + 1));
}

bool ta_trace_is_one_function(uintptr_t one, uintptr_t other) {
  const uintptr_t start = one == 0 || other == 0 ? 0 : ta_trace_function_start(one);
  return start != 0 && start == ta_trace_function_start(other);
}

/* Whether `pc` is in OCaml code, or in the runtime's assembly routines such as caml_c_call,
 * which it registers as a code fragment too. */
static bool is_ocaml_or_glue(uintptr_t pc) {
  return ta_is_native() && caml_find_code_fragment_by_pc((char *)pc) != NULL;
}

struct unwinding {
  struct ta_trace *trace;
  uintptr_t from;
};

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *frame, void *argument) {
  struct unwinding *unwinding = argument;
  int interrupted = 0;
  uintptr_t pc = frame_pc(frame, &interrupted);
  if (pc == 0)
    return _URC_END_OF_STACK;
  if (unwinding->from != 0 && pc != unwinding->from)
    return _URC_NO_REASON;
  pc -= unwinding->from == 0 && !interrupted;
  unwinding->from = 0;
  ta_trace_add(unwinding->trace, pc);
  const bool last = unwinding->trace->count == TA_TRACE_FRAMES || is_ocaml_or_glue(pc);
  return last ? _URC_END_OF_STACK : _URC_NO_REASON;
}

void ta_trace_unwind(struct ta_trace *trace, uintptr_t from) {
  trace->count = 0;
  if (has_unwinder())
    unwind(note_frame, &(struct unwinding){trace, from});
  if (trace->count == 0 && from != 0)
    ta_trace_add(trace, from);
}

struct owner_search {
  uintptr_t address, inner, owner;
};

/* The unwinder gives the low end of each frame, so the owner is known only at the frame after it.
 */
static _Unwind_Reason_Code pass_frame(struct _Unwind_Context *frame, void *argument) {
  struct owner_search *search = argument;
  const uintptr_t pc = frame_pc(frame, &(int){0});
  if (frame_stack(frame) > search->address)
    search->owner = search->inner;
  search->inner = pc - 1;
  return search->owner != 0 || pc == 0 || is_ocaml_or_glue(pc - 1) ? _URC_END_OF_STACK
                                                                   : _URC_NO_REASON;
}

uintptr_t ta_trace_owner_of(const void *address) {
  struct owner_search search = {.address = (uintptr_t)address};
  if (has_unwinder())
    unwind(pass_frame, &search);
  return search.owner;
}

static void add_ocaml_frames(struct ta_trace *trace) {
  if (!ta_is_native())
    return;
  struct ta_frames frames = ta_frames_start();
  for (uintptr_t after; trace->count < TA_TRACE_FRAMES && (after = ta_frames_step(&frames)) != 0;)
    ta_trace_add(trace, after - 1);
}

/* Whether a trace should end at this frame. Frames beyond the bytecode interpreter say nothing
 * of the OCaml code that is running, and those beyond main are libc's. */
static bool is_outermost(uintptr_t pc) {
  Dl_info info;
  if ((ta_is_native() && ta_is_runtime_code(pc)) || ta_is_ocaml_code(pc) ||
      dladdr((const void *)pc, &info) == 0 || info.dli_sname == NULL)
    return false;
  return strcmp(info.dli_sname, TA_INTERPRETER_NAME) == 0 ||
         strcmp(info.dli_sname, "__libc_start_main") == 0;
}

/* What a report shows for a frame in the runtime or the checker, or 0 for nothing. A wrapper is
 * shown by its start, so that the user sees `caml_alloc` and not the helpers inlined in it. The
 * function that it wraps and the checker's internal functions are left out. */
static uintptr_t public_frame(uintptr_t pc) {
  Dl_info info;
  const bool named = dladdr((const void *)pc, &info) != 0 && info.dli_sname != NULL;
  if (named && strncmp(info.dli_sname, "treealloc_", strlen("treealloc_")) == 0)
    return 0;
  if (ta_is_checker_code(pc))
    return named ? (uintptr_t)info.dli_saddr : 0;
  return pc;
}

/* Adds one raw frame to `trace`. Returns false if the trace is then complete. */
static bool add_frame(struct ta_trace *trace, uintptr_t pc) {
  const uintptr_t inner = trace->count == 0 ? 0 : trace->pcs[trace->count - 1];
  if (pc + 1 == (uintptr_t)ta_stub_return) {
    const struct ta_stub_call *call = ta_stub_current();
    /* A stub that ended in a tail call has no frame left. */
    if (call != NULL && (inner == 0 || ta_is_runtime_code(inner) || ta_is_system_code(inner)))
      ta_trace_add(trace, call->function);
    /* A [@@noalloc] call has no entry in OCaml's frame tables, so only its direct caller is known.
     */
    if (call != NULL && call->noalloc)
      ta_trace_add(trace, call->return_address - 1);
    else if (ta_lock_is_only_ours())
      add_ocaml_frames(trace);
    return false;
  }
  /* OCaml called C here through the runtime, which saved OCaml's stack pointer. So the frame
   * tables can give the remaining frames. */
  if (is_ocaml_or_glue(pc) && ta_lock_is_held() &&
      (ta_is_runtime_code(pc) || pc + 1 == ta_ocaml_return_address())) {
    add_ocaml_frames(trace);
    return false;
  }
  if (is_outermost(pc)) {
    ta_trace_add(trace, pc);
    return false;
  }
  if (ta_is_runtime_code(pc))
    pc = public_frame(pc);
  if (pc != 0 && pc != inner)
    ta_trace_add(trace, pc);
  return true;
}

struct ta_trace ta_trace_mend(const struct ta_trace *raw) {
  struct ta_trace trace = {0};
  for (size_t i = 0; i < raw->count && add_frame(&trace, raw->pcs[i]);)
    i++;
  return trace;
}

struct ta_trace ta_trace_here(void) {
  struct ta_trace raw;
  ta_trace_unwind(&raw, 0);
  return ta_trace_mend(&raw);
}

struct ta_trace ta_trace_c_frames(void) {
  struct ta_trace raw;
  ta_trace_unwind(&raw, 0);
  size_t count = 0;
  while (count < raw.count && raw.pcs[count] + 1 != (uintptr_t)ta_stub_return &&
         !is_ocaml_or_glue(raw.pcs[count]))
    count++;
  raw.count = count;
  return ta_trace_mend(&raw);
}
