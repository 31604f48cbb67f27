/* The version that this process's OCaml states as text. The runtime has no symbol for it, so it is
 * searched for in memory, which is slower than a look at the exports and does not always succeed.
 */
#ifndef TREEALLOC_INTEGRATION_PRELOAD_VERSION_H
#define TREEALLOC_INTEGRATION_PRELOAD_VERSION_H

#include <stdbool.h>

enum { TA_RELEASE_NAME_BYTES = 8 };

/* Writes the version's first two numbers, as in "5.6", to `release`. `in_runtime` is the address of
 * any function of the runtime. Returns false if no version is found, as in native code that does
 * not link Sys. It only reads, and the runtime need not have started. */
bool ta_version_find(const void *in_runtime, char release[TA_RELEASE_NAME_BYTES]);

#endif
