/* System calls made without libc, for code that Valgrind runs on the real processor (see
 * ta_memcheck_bypass). libc would set errno through the thread pointer, and may have to be bound by
 * the dynamic linker first; neither works there. Each processor's folder implements this header.
 *
 * A system call returns 0, or an error number negated. */
#ifndef TREEALLOC_CHECKER_ARCH_PROCESSOR_H
#define TREEALLOC_CHECKER_ARCH_PROCESSOR_H

#include <stddef.h>
#include <stdint.h>

/* mprotect. */
long ta_processor_protect(uintptr_t start, size_t bytes, int protection);

/* The value of this thread's thread pointer. Unlike the others, call it on the simulated processor.
 */
uintptr_t ta_processor_thread_pointer(void);

/* Sets the real processor's thread pointer. */
long ta_processor_set_thread_pointer(uintptr_t pointer);

#endif
