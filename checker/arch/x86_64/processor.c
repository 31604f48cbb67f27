#include "checker/arch/processor.h"

#include <asm/prctl.h>
#include <pthread.h>
#include <sys/syscall.h>

static inline long system_call(long number, uintptr_t first, uintptr_t second, long third) {
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(first), "S"(second), "d"(third)
                   : "rcx", "r11", "memory");
  return number;
}

long ta_processor_protect(uintptr_t start, size_t bytes, int protection) {
  return system_call(SYS_mprotect, start, bytes, protection);
}

/* On x86-64 the thread pointer, which is the base of %fs, is the address of the thread's
 * descriptor. */
uintptr_t ta_processor_thread_pointer(void) {
  return (uintptr_t)pthread_self();
}

long ta_processor_set_thread_pointer(uintptr_t pointer) {
  return system_call(SYS_arch_prctl, ARCH_SET_FS, pointer, 0);
}
