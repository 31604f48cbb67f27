#include "integration/common/checker/stubs/system_calls.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "integration/common/arch/machine.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/family.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef long system_function(long, long, long, long, long, long);

struct system_call {
  const char *name;
  long number;
  const char *kinds; /* of its arguments: p for a pointer, n for a number */
  system_function *_Atomic next;
  atomic_bool was_sought;
};

/* This runs without the lock. OCaml 4's page table, which ta_major_holds reads, may be resized
 * by another thread meanwhile, so it is asked only about addresses near those that the history
 * knows. */
static bool is_in_heap(const void *address) {
  return ta_area_holds(address) || (ta_history_cell(address) != NULL && ta_major_holds(address));
}

TA_COLD static void report(const char *name, const void *address) {
  struct ta_finding finding = ta_caught_in_the_act(TA_USE_WITHOUT_LOCK, ta_stub_function());
  finding.address = address;
  ta_found(finding, "%s was given %p, in the heap, without the runtime system", name, address);
}

/* A program that is linked statically has no next definition. */
static void seek_next(struct system_call *call) {
  call->next = (system_function *)dlsym(RTLD_NEXT, call->name);
  call->was_sought = true;
}

static long perform(struct system_call *call, long *arguments) {
  const bool released = ta_lock_is_released_by_stub();
  for (size_t i = 0; i < TA_ARGUMENT_REGISTERS; i++) {
    if (i >= strlen(call->kinds))
      arguments[i] = 0;
    else if (released && call->kinds[i] == 'p' && is_in_heap((const void *)arguments[i]))
      report(call->name, (const void *)arguments[i]);
  }
  if (!call->was_sought)
    seek_next(call);
  const long *const a = arguments;
  const long result = call->next != NULL
                          ? call->next(a[0], a[1], a[2], a[3], a[4], a[5])
                          : syscall(call->number, a[0], a[1], a[2], a[3], a[4], a[5]);
  /* Some return an int. After a success, errno may still be that of a call that we did not see. */
  if (released && (int)result == -1 && errno == EFAULT)
    ta_lock_excuse_efault();
  return result;
}

/* Each finds the next definition as the program starts, since a signal handler could not. */
#define STAND_IN(function, call_number, arguments)                                                 \
  static struct system_call call_of_##function = {                                                 \
      .name = #function, .number = (call_number), .kinds = (arguments)};                           \
  __attribute__((constructor)) static void find_##function(void) {                                 \
    seek_next(&call_of_##function);                                                                \
  }                                                                                                \
  TA_SHARED __attribute__((weak)) system_function our_##function __asm__(#function);               \
  long our_##function(long a, long b, long c, long d, long e, long f) {                            \
    return perform(&call_of_##function, (long[]){a, b, c, d, e, f});                               \
  }

STAND_IN(read, SYS_read, "npn")
STAND_IN(write, SYS_write, "npn")
STAND_IN(pread, SYS_pread64, "npnn")
STAND_IN(pread64, SYS_pread64, "npnn")
STAND_IN(pwrite, SYS_pwrite64, "npnn")
STAND_IN(pwrite64, SYS_pwrite64, "npnn")
STAND_IN(recv, SYS_recvfrom, "npnn")
STAND_IN(recvfrom, SYS_recvfrom, "npnnpp")
STAND_IN(send, SYS_sendto, "npnn")
STAND_IN(sendto, SYS_sendto, "npnnpn")
STAND_IN(open, SYS_open, "pnn")
STAND_IN(open64, SYS_open, "pnn")
STAND_IN(access, SYS_access, "pn")
STAND_IN(stat, SYS_stat, "pp")
STAND_IN(stat64, SYS_stat, "pp")
