/* Sends the calls of stubs that do not pass through caml_c_call to the thunks as well, so that
 * calls.h sees them. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_HOOKS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_HOOKS_H

/* Native code calls a [@@noalloc] external directly. This rewrites each such call instruction in
 * the program to call a thunk. Calls from a plug-in, and calls into a shared library, stay as they
 * are. Call it once, before any OCaml code runs. It does nothing in bytecode. If the system forbids
 * changes to code, it warns that the check is off. */
void ta_hook_noalloc_calls(void);

/* Bytecode calls stubs through the table of primitives. This replaces each stub there by a thunk.
 * Call it as the interpreter starts, when the table is complete. */
void ta_hook_primitives(void);

#endif
