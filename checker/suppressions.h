/* The functions whose faults the user wants to be ignored. */
#ifndef TREEALLOC_CHECKER_SUPPRESSIONS_H
#define TREEALLOC_CHECKER_SUPPRESSIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Adds a copy of a pattern of fnmatch. Call it only as the program starts. */
void ta_suppress(const char *pattern, size_t length);

bool ta_report_has_suppressions(void);

/* Whether a pattern matches the function that holds `pc`. A function of C++ has three names that
 * may match: the whole one, as in `int ns::f<int>(char) const`; the bare one, `ns::f<int>` or
 * `ns::f`; and the linker's. For any thread. */
bool ta_is_suppressed(uintptr_t pc);

#endif
