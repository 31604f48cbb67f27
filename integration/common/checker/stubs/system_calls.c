#include "integration/common/checker/stubs/system_calls.h"

#include "checker/finding.h"
#include "checker/history.h"
#include "checker/memcheck.h"
#include "integration/common/checker/host_major.h"
#include "integration/common/checker/report.h"
#include "integration/common/checker/stubs/calls.h"
#include "integration/common/checker/stubs/lock.h"
#include "integration/common/checker/young/area.h"
#include "integration/common/family.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 6 };

typedef long system_function(long, long, long, long, long, long);

struct system_call {
  const char *name;
  long number;       /* of the system call that does its work if libc's function cannot be found */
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

/* The calls that start with a path are made in their "at" forms, which every processor has. */
static long call_kernel(const struct system_call *call, const long *a) {
  return call->kinds[0] == 'p' ? syscall(call->number, (long)AT_FDCWD, a[0], a[1], a[2])
                               : syscall(call->number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

static long perform(struct system_call *call, long *arguments) {
  const bool released = ta_lock_is_released_by_stub();
  for (size_t i = 0; i < MOST_ARGUMENTS; i++) {
    if (i >= strlen(call->kinds))
      arguments[i] = 0;
    else if (released && call->kinds[i] == 'p' && is_in_heap((const void *)arguments[i]))
      report(call->name, (const void *)arguments[i]);
  }
  if (!call->was_sought)
    seek_next(call);
  const long *const a = arguments;
  const bool had_efault = errno == EFAULT;
  const long result =
      call->next != NULL ? call->next(a[0], a[1], a[2], a[3], a[4], a[5]) : call_kernel(call, a);
  /* This call was given no address in the heap, so its own EFAULT is no finding. One that was in
   * errno already is from a call that we did not see, and must still count. Some of the functions
   * return an int, so only the low half of the result is compared. */
  if (released && (int)result == -1 && errno == EFAULT && !had_efault)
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
STAND_IN(open, SYS_openat, "pnn")
STAND_IN(open64, SYS_openat, "pnn")
STAND_IN(access, SYS_faccessat, "pn")
STAND_IN(stat, SYS_newfstatat, "pp")
STAND_IN(stat64, SYS_newfstatat, "pp")

/* With _FORTIFY_SOURCE, the compiler calls the functions below in place of some of those above.
 * libc's versions go to the kernel without passing through our stand-ins. So these make the same
 * test as libc's, and then do what the stand-in does. `room` is the size of the buffer. */

TA_SHARED _Noreturn void __chk_fail(void);

#define FORTIFIED(function, ...)                                                                   \
  TA_SHARED __attribute__((weak)) long our##function(__VA_ARGS__) __asm__(#function);              \
  long our##function(__VA_ARGS__)

static long perform_within(struct system_call *call, size_t room, long *arguments) {
  if ((size_t)arguments[2] > room)
    __chk_fail();
  return perform(call, arguments);
}

FORTIFIED(__read_chk, long file, long buffer, long bytes, size_t room) {
  return perform_within(&call_of_read, room, (long[MOST_ARGUMENTS]){file, buffer, bytes});
}

FORTIFIED(__pread_chk, long file, long buffer, long bytes, long offset, size_t room) {
  return perform_within(&call_of_pread, room, (long[MOST_ARGUMENTS]){file, buffer, bytes, offset});
}

FORTIFIED(__pread64_chk, long file, long buffer, long bytes, long offset, size_t room) {
  return perform_within(&call_of_pread64, room,
                        (long[MOST_ARGUMENTS]){file, buffer, bytes, offset});
}

FORTIFIED(__recv_chk, long file, long buffer, long bytes, size_t room, long flags) {
  return perform_within(&call_of_recv, room, (long[MOST_ARGUMENTS]){file, buffer, bytes, flags});
}

FORTIFIED(__recvfrom_chk, long file, long buffer, long bytes, size_t room, long flags, long sender,
          long sender_bytes) {
  return perform_within(&call_of_recvfrom, room,
                        (long[MOST_ARGUMENTS]){file, buffer, bytes, flags, sender, sender_bytes});
}

/* For a call of open that has two arguments, and flags that the compiler could not see. */
static long open_without_mode(struct system_call *call, long path, int flags) {
  if ((flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE) {
    dprintf(STDERR_FILENO, "%s was called with O_CREAT or O_TMPFILE, but without a mode\n",
            call->name);
    abort();
  }
  return perform(call, (long[MOST_ARGUMENTS]){path, flags});
}

FORTIFIED(__open_2, long path, int flags) {
  return open_without_mode(&call_of_open, path, flags);
}

FORTIFIED(__open64_2, long path, int flags) {
  return open_without_mode(&call_of_open64, path, flags);
}
