/* The wrappers of the write barrier: caml_modify, caml_initialize and caml_array_fill. The runtime
 * declares them.
 *
 * Each makes the store as the runtime's own would, and keeps watch.h from taking it for a plain
 * store. When the program's C code calls one of the first two, it must hold the runtime lock, and
 * the new value must be neither stale nor a naked pointer. caml_modify also requires the address to
 * be a field of a scanned block, and that field to have been initialised. */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_MODIFY_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_MODIFY_H

#endif
