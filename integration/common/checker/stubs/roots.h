/* Checks the local roots that C code registers with CAMLparam and CAMLlocal. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_ROOTS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_ROOTS_H

/* Reports roots that are still registered by a function which returned without CAMLreturn. The
 * stack grows downwards, so those are the roots below `frame`, the low end of the live frames. */
void ta_roots_check_left(const void *frame);

/* Reports a root of the current stub that holds an exception result of caml_callback_exn, which the
 * collector would take for a pointer. */
void ta_roots_check_contents(void);

#endif
