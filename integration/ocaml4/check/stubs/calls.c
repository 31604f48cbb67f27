/* Which stub is running, and the rules about when it may call the runtime and how it returns. */
#include "checker/schedule.h"
#include "integration/ocaml4/check/code.h"
#include "integration/ocaml4/check/major/major.h"
#include "integration/ocaml4/check/stubs/stubs.h"
#include "integration/ocaml4/check/young/young.h"

#include <errno.h>

/* For thunks.S. */
extern const char ta_thunks[];
uintptr_t ta_thunk_targets[TA_THUNKS];
const size_t ta_local_roots_offset = offsetof(caml_domain_state, local_roots);
void ta_stub_starts(uintptr_t function, const ta_word *arguments, uintptr_t *return_slot);
uintptr_t ta_stub_returns(ta_word result, uintptr_t *return_slot);

TA_SHARED void treealloc_check_garbage_collection(void);
TA_SHARED void caml_garbage_collection(void) __attribute__((weak));
TA_SHARED value treealloc_check_interpret(code_t program, asize_t bytes);
TA_SHARED value caml_interprete(code_t program, asize_t bytes) __attribute__((weak));

/* Stubs nested deeper than this, through callbacks, go unseen. */
enum { MOST_NESTED = 32, ALWAYS_WATCHED = 1000 };

/* An exception leaves entries behind, which the next call at that depth or above removes. */
static _Thread_local struct ta_stub_call calls[MOST_NESTED];
static _Thread_local size_t depth;

static uintptr_t ocaml_position(void) {
  return ta_is_native() ? (uintptr_t)Caml_state->bottom_of_stack
                        : (uintptr_t)(Caml_state->stack_high - Caml_state->extern_sp);
}

const struct ta_stub_call *ta_stub_current(void) {
  if (depth != 0 && !ta_lock_is_held())
    return &calls[depth - 1];
  for (size_t i = depth; i-- > 0;)
    if (calls[i].ocaml_position == ocaml_position() &&
        *calls[i].return_slot == (uintptr_t)ta_stub_return)
      return &calls[i];
  return NULL;
}

uintptr_t ta_stub_function(void) {
  const struct ta_stub_call *call = ta_stub_current();
  return call == NULL ? 0 : call->function;
}

static void check_roots_above(const void *frame);

void treealloc_check_garbage_collection(void) {
  check_roots_above(Caml_state->bottom_of_stack);
  caml_garbage_collection();
}

void ta_stub_starts(uintptr_t function, const ta_word *arguments, uintptr_t *return_slot) {
  static struct ta_schedule schedule;
  static uint64_t count;
  while (depth > 0 && calls[depth - 1].return_slot <= return_slot)
    depth--;
  check_roots_above(return_slot);
  if (depth == MOST_NESTED || ta_is_runtime_code(function))
    return;
  ta_access_poll();
  const ta_stack place = ta_stack_store(&(struct ta_trace){.count = 1, .pcs = {function}});
  struct ta_stub_call *call = &calls[depth++];
  *call = (struct ta_stub_call){
      .number = ++count,
      .function = function,
      .return_slot = return_slot,
      .return_address = *return_slot,
      .ocaml_position = ocaml_position(),
      .local_roots = Caml_state->local_roots,
      .young_blocks = ta_young_count(),
      .watched =
          ta_schedule_due(&schedule, place, ta_schedule_visit(&schedule, place), ALWAYS_WATCHED)};
  memcpy(call->arguments, arguments, sizeof call->arguments);
  ta_memcheck_define(call->arguments, sizeof call->arguments);
  *return_slot = (uintptr_t)ta_stub_return;
  ta_barrier_stub_starts(call);
}

static void check_bounds_of(ta_word word, uintptr_t suspect) {
  ta_word *block = ta_major_block_of_value(word);
  if (block != NULL)
    ta_major_check_block(block, suspect);
  else
    ta_young_check_value(word, suspect);
}

static void check_return(const struct ta_stub_call *call, ta_word result) {
  if (!ta_lock_is_held())
    ta_found((struct ta_finding){.fault = TA_USE_WITHOUT_LOCK, .culprit = call->function},
             "the stub returned to OCaml without caml_acquire_runtime_system");
  if (Caml_state->local_roots != call->local_roots) {
    ta_found((struct ta_finding){.fault = TA_LOCAL_ROOTS_LEFT, .culprit = call->function},
             "the stub has returned, but its local roots are still registered");
    Caml_state->local_roots = (struct caml__roots_block *)call->local_roots;
  }
  /* A native stub that returns an unboxed float leaves anything in the register of the result,
   * so that is only noted, for when the value turns up. */
  if (ta_is_stale(result) && ta_is_native())
    ta_check.stale_result = (struct ta_stale_result){result, call->function};
  else if (ta_is_stale(result))
    ta_report_stale(result, call->function, "was returned");
  else
    ta_young_check_result(result);
  ta_young_check_since(call->young_blocks);
  if (call->watched) {
    check_bounds_of(result, call->function);
    for (size_t i = 0; i < TA_ARGUMENT_REGISTERS; i++)
      check_bounds_of(call->arguments[i], call->function);
  }
  ta_barrier_stub_returns(call, result);
}

uintptr_t ta_stub_returns(ta_word result, uintptr_t *return_slot) {
  const int saved_errno = errno;
  while (calls[depth - 1].return_slot != return_slot)
    depth--;
  const struct ta_stub_call *call = &calls[depth - 1];
  /* The stub stays the current one while it is checked, and the stack looks as it did. */
  *return_slot = (uintptr_t)ta_stub_return;
  ta_access_poll();
  ta_memcheck_mute();
  check_return(call, result);
  ta_memcheck_unmute();
  depth--;
  errno = saved_errno;
  return call->return_address;
}

value treealloc_check_interpret(code_t program, asize_t bytes) {
  size_t used = 0;
  for (int i = 0; program != NULL && i < caml_prim_table.size && used < TA_THUNKS; i++) {
    const uintptr_t function = (uintptr_t)caml_prim_table.contents[i];
    if (!ta_is_runtime_code(function)) {
      ta_thunk_targets[used] = function;
      caml_prim_table.contents[i] = (void *)(ta_thunks + TA_THUNK_BYTES * used++);
    }
  }
  return caml_interprete(program, bytes);
}

/* The culprit is the innermost C function; after a tail call there is none, so `otherwise` is. */
static void report_call(enum ta_fault fault, const char *name, const char *when,
                        uintptr_t otherwise) {
  const struct ta_trace trace = ta_code_trace();
  const uintptr_t culprit = ta_code_c_culprit(&trace);
  ta_found((struct ta_finding){.fault = fault,
                               .trace = trace,
                               .culprit = culprit != 0 ? culprit : otherwise},
           "%s was called %s", name, when);
}

/* With no stub running, the function that left the roots was one whose return we do not see. */
static void check_roots_above(const void *frame) {
  const void *roots = Caml_state->local_roots;
  if (roots == NULL || roots >= frame)
    return;
  const struct ta_stub_call *call = ta_stub_current();
  const struct ta_trace trace = ta_code_trace();
  ta_found((struct ta_finding){.fault = TA_LOCAL_ROOTS_LEFT,
                               .trace = trace,
                               .culprit = call == NULL ? 0 : ta_code_c_culprit(&trace)},
           "local roots are still registered in a frame that has returned: %s",
           call == NULL ? "suspect the last [@@noalloc] external that ran"
                        : "suspect the functions that this one has just called");
  Caml_state->local_roots = call == NULL ? NULL : (struct caml__roots_block *)call->local_roots;
}

static void check_for_exception_results(const struct ta_stub_call *call) {
  for (const struct caml__roots_block *roots = Caml_state->local_roots;
       roots != NULL && roots != call->local_roots; roots = roots->next) {
    for (intnat i = 0; i < roots->ntables * roots->nitems; i++) {
      const value root = roots->tables[i / roots->nitems][i % roots->nitems];
      const ta_word block = (ta_word)Extract_exception(root);
      if (Is_exception_result(root) &&
          (ta_area_holds((void *)block) || ta_major_block_of_value(block) != NULL))
        report_call(TA_EXCEPTION_IN_ROOT, "the runtime",
                    "while a local root held the exception result of a callback", call->function);
    }
  }
}

void ta_calls_check_roots(void) {
  const void *frame = ta_caller_frame;
  ta_caller_frame = NULL;
  if (!ta_lock_is_held())
    return;
  check_roots_above(frame);
  const struct ta_stub_call *call = ta_stub_current();
  if (call != NULL && ta_check.collecting == 1)
    check_for_exception_results(call);
}

/* A proper call leaves its return address both on the stack and in Caml_state. A [@@noalloc] one
 * leaves Caml_state as some earlier call did, and that call's slot has been reused since. */
static bool called_without_caml_c_call(void) {
  if (!ta_is_native() || Caml_state->bottom_of_stack == NULL)
    return false;
  const uintptr_t *slot = ta_return_slot(Caml_state->bottom_of_stack);
  return (const void *)slot < __builtin_frame_address(0) ||
         (*slot != Caml_state->last_return_address && *slot != (uintptr_t)ta_stub_return);
}

static uintptr_t noalloc_stub(void) {
  const struct ta_trace trace = ta_code_trace();
  const uintptr_t caller = ta_code_culprit(&trace);
  return caller != 0 && ta_is_ocaml_code(caller) ? ta_call_target(caller) : 0;
}

bool ta_calls_enter_runtime(const char *name, uintptr_t caller) {
  const void *frame = ta_caller_frame;
  ta_caller_frame = NULL;
  if (ta_check.finaliser != 0 || Caml_state->in_minor_collection != 0) {
    /* The profiler allocates its call stacks wherever it is. */
    if (ta_check.finaliser != 0 || ta_check.finalising_young)
      report_call(TA_FINALISER_ALLOCATES, name, "while the collector was running a finaliser",
                  ta_check.finaliser);
    return false;
  }
  if (!ta_lock_is_held()) {
    report_call(TA_USE_WITHOUT_LOCK, name, "without the runtime system", ta_stub_function());
    return false;
  }
  if (called_without_caml_c_call()) {
    report_call(TA_NOALLOC_ALLOCATES, name, "by a function that OCaml entered as [@@noalloc]",
                noalloc_stub());
    return false;
  }
  if (ta_stub_current() == NULL && (ta_is_runtime_code(caller) || ta_is_ocaml_code(caller)))
    return false;
  ta_access_poll();
  ta_caller_frame = frame;
  ta_calls_check_roots();
  return true;
}
