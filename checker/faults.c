#include "checker/faults.h"

static const struct ta_wording wordings[] = {
    [TA_BROKEN_INVARIANT] =
        {"invariant", "the heap is corrupt",
         "look for the write that did it: run under `treealloc check --stress`, "
         "or with TREEALLOC_OPTIONS=check_every=1"},
    [TA_USE_AFTER_MOVE] =
        {"use-after-move", "a value that is not a registered root was used after a collection",
         "register it with CAMLparam, CAMLlocal or caml_register_global_root, and "
         "take String_val or Field again after each allocation or callback"},
    [TA_USE_AFTER_FREE] = {"use-after-free",
                           "a value that is not a registered root was used after it was collected",
                           "register it with CAMLparam, CAMLlocal or caml_register_global_root for "
                           "as long as it, or memory that it owns, is in use"},
    [TA_USE_WITHOUT_LOCK] =
        {"use-without-lock",
         "the OCaml heap or runtime was used by a thread that did not hold the runtime system",
         "touch values and local roots only between caml_acquire_runtime_system and "
         "caml_release_runtime_system, and copy data to C memory for use outside; a thread that C "
         "made needs caml_c_thread_register first"},
    [TA_OVERFLOW] = {"overflow", "a block was accessed beyond its size",
                     "check the index against Wosize_val or caml_string_length, and the size that "
                     "was allocated: words for caml_alloc, bytes for caml_alloc_custom"},
    [TA_UNINITIALISED_FIELD] = {"uninitialised-field",
                                "a structured block was not filled with well-formed values",
                                "set every field after caml_alloc_small or caml_alloc_shr, before "
                                "the next allocation, or use caml_alloc"},
    [TA_MODIFY_UNINITIALISED] =
        {"modify-uninitialised", "a field from caml_alloc_shr was first set with caml_modify",
         "set it with caml_initialize: caml_modify and Store_field read the "
         "old contents as a value"},
    [TA_MISSING_BARRIER] = {"missing-barrier",
                            "a field was assigned directly, without the write barrier",
                            "use Store_field or caml_modify, except to fill a block fresh from "
                            "caml_alloc_small"},
    [TA_FINALISER_ALLOCATES] =
        {"finaliser-allocates", "a custom block's finalisation function called into the runtime",
         "it must not allocate in the OCaml heap or call back: keep the work "
         "in C, or use Gc.finalise"},
    [TA_NOALLOC_ALLOCATES] = {"noalloc-allocates",
                              "an external marked [@@noalloc] called into the runtime",
                              "remove [@@noalloc]: such a function must not allocate, raise, call "
                              "back or release the runtime system"},
    [TA_LOCAL_ROOTS_LEFT] = {"local-roots-left",
                             "a function that used CAMLparam returned without CAMLreturn",
                             "leave by CAMLreturn, CAMLreturn0 or CAMLreturnT on every path"},
    [TA_EXCEPTION_IN_ROOT] = {"exception-in-root",
                              "an exception result is not a value, and must not be kept in a root",
                              "test the result of caml_callback_exn with Is_exception_result, and "
                              "apply Extract_exception, before the next allocation"},
    [TA_OVERSIZED_SMALL] = {"oversized-alloc-small",
                            "caml_alloc_small needs a size from 1 to Max_young_wosize",
                            "use caml_alloc, and fill the block with Store_field"},
    [TA_MODIFY_OUTSIDE_BLOCK] = {"modify-outside-block",
                                 "caml_modify was given something other than a field of a "
                                 "structured block",
                                 "keep values held by C in global roots, and update those by "
                                 "assignment or caml_modify_generational_global_root"},
    [TA_NAKED_POINTER] = {"naked-pointer",
                          "a structured block holds a pointer outside the OCaml heap",
                          "keep C pointers in a block with Abstract_tag or Custom_tag"},
    [TA_MEMORY_ERROR] = {"memory-error", "an invalid use of memory",
                         "check the pointer and the size; if a custom block or a bigarray owns the "
                         "memory, keep that value "
                         "registered with CAMLparam while the memory is in use"},
    [TA_BAD_RESULT] = {"bad-result", "a stub's result is not a value",
                       "declare the stub to return `value`, and return Val_unit, Val_bool, "
                       "Val_long or a block on every path"},
    [TA_BAD_ROOT] = {"bad-root", "a root holds something that is not a value",
                     "give a root a value, such as Val_unit, before it is registered, and keep C "
                     "numbers and pointers in other variables"},
    [TA_ROOT_REGISTERED_TWICE] =
        {"root-registered-twice", "a root was registered a second time",
         "register it once: declare a local root before any loop, and change a generational one "
         "with caml_modify_generational_global_root"},
    [TA_DANGLING_ROOT] = {"dangling-root",
                          "a global root is still registered, but its memory is gone",
                          "remove it before its memory goes, with the function that matches the "
                          "one that registered it"},
    [TA_FINALISER_RESURRECTS] =
        {"finaliser-resurrects",
         "a custom block's finalisation function kept the block, which is freed all the same",
         "keep only the C resource, or use Gc.finalise, whose function may keep the value"},
    [TA_NON_LOCAL_EXIT] = {"non-local-exit", "a C++ exception or a longjmp crossed OCaml frames",
                           "catch it in the stub that OCaml called, and raise an OCaml exception "
                           "after the handler has ended"},
    [TA_LOCK_TAKEN_TWICE] =
        {"lock-taken-twice", "a thread acquired the runtime system while it held it",
         "acquire it only after a release; with threads, a second acquisition never returns"},
    [TA_WRONG_SHAPE] = {"wrong-shape",
                        "OCaml code followed a value that does not have the shape of its type",
                        "check the types given to Marshal, input_value, Obj.magic and externals, "
                        "and the blocks that stubs build"},
    [TA_CRASH] = {"crash", "the program crashed under --stress",
                  "look in the last stubs for a value that is not a registered root, or a bad "
                  "pointer; Valgrind may catch the fault earlier"},
};

const struct ta_wording *ta_fault_wording(enum ta_fault fault) {
  return &wordings[fault];
}
