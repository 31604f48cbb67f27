/* The wrappers of the C interface's allocation functions. OCaml's headers declare them all.
 *
 * Each returns what the runtime's own would. Before that it checks that the caller may allocate
 * (ta_calls_enter_runtime), and lets --stress collect.
 *
 * - caml_alloc, caml_alloc_small, caml_alloc_tuple, caml_alloc_some, caml_alloc_float_array,
 *   caml_alloc_string, caml_alloc_initialized_string, caml_copy_string and caml_copy_double give a
 *   young block a red zone and a record. A block that is too large for the minor heap gets those
 *   from the family's caml_alloc_shr.
 * - caml_alloc_small also reports a size out of range, and fills a stub's block with TA_UNSET.
 * - caml_alloc_custom and caml_alloc_custom_mem note their caller, and leave the rest to the
 *   allocation function that the runtime calls for them.
 * - caml_alloc_array, caml_copy_string_array, caml_input_value_from_block,
 *   caml_input_value_from_malloc, caml_process_pending_actions and its _exn form add nothing more.
 */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_ALLOCATION_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_ALLOCATION_H

#endif
