/* Lists the roots that belong to no thread. The runtime shows only their places, so their kinds are
 * told apart here. */
#ifndef TREEALLOC_INTEGRATION_COMMON_HEAP_GLOBALS_H
#define TREEALLOC_INTEGRATION_COMMON_HEAP_GLOBALS_H

#include "integration/common/heap/adapter.h"

/* Call first. It adds the globals of a bytecode program, and learns the names of callbacks. */
void ta_globals_start(void);

/* Says that the root at `place` is the runtime's own, and what it is. */
void ta_globals_describe(const volatile value *place, const char *text);

/* Call for each field of each native module, in order. */
void ta_globals_add_field(const volatile value *place);

/* Whether an address is that of such a field. A module's address is that of its first. */
bool ta_globals_is_field(uintptr_t address);

/* Call for each root that C code has registered. */
void ta_globals_add_registered(const volatile value *place);

/* Call for the function of each finaliser, and each value that waits for one to run. */
void ta_globals_add_finaliser(value field);

/* Adds a root that the runtime keeps for the purpose `text`. */
void ta_globals_add_other(value field, const char *text);

#define TA_HOOK_ROOTS "a thread's own record, or a C library's hook for roots"
#define TA_PROFILER_ROOTS "the tracker of Gc.Memprof"

/* As ta_host_each_ephemeron, for one of the runtime's lists. */
void ta_globals_each_ephemeron(value first,
                               void (*visit)(uintptr_t block, struct ta_fields fields));

#endif
