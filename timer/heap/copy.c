#include "timer/heap/copy.h"

#include "timer/heap/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* A list that another thread was changing could make a copy loop, and the command would wait for
 * it. So its CPU time is limited, to many times what it needs. */
enum { FIRST_LIMIT_S = 30, BYTES_PER_LIMIT_S = 10 << 20 };

static char lock_path[PATH_MAX + 32];

/* A lock of flock lasts as long as any mapping of its file. So the copy has it from its first
 * instant, and needs no descriptor for it. */
static void *map_lock(void) {
  const int file = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0)
    return MAP_FAILED;
  flock(file, LOCK_SH);
  void *const page = mmap(NULL, 1, PROT_NONE, MAP_SHARED, file, 0);
  const int error = errno;
  close(file);
  errno = error;
  return page;
}

static void give_up(int signal_number) {
  (void)signal_number;
  _exit(1);
}

/* A fault ends the copy quietly, with no core and none of the program's handlers. */
static void catch_faults(void) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGALRM};
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  sigset_t caught;
  sigemptyset(&caught);
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
    sigaction(faults[i], &(struct sigaction){.sa_handler = SIG_IGN},
              NULL); /* drops one that waits */
    sigaction(faults[i], &(struct sigaction){.sa_handler = give_up}, NULL);
    sigaddset(&caught, faults[i]);
  }
  sigprocmask(SIG_UNBLOCK, &caught, NULL);
}

static _Noreturn void be_copy(const struct ta_order *order) {
  ta_process_leave_files();
  setpgid(0, 0); /* what kills the program's group must leave its last snapshot */
  prctl(PR_SET_NAME, TA_COPY_NAME);
  catch_faults();
  const rlim_t limit_s = FIRST_LIMIT_S + order->resident.bytes / BYTES_PER_LIMIT_S;
  setrlimit(RLIMIT_CPU, &(struct rlimit){limit_s, limit_s});
  const int score = open("/proc/self/oom_score_adj", O_WRONLY);
  (void)!write(score, "1000", 4);
  close(score);
  const bool is_done = ta_snapshot_take(order);
  order->control->finished_snapshots++;
  unlink(lock_path);
  _exit(!is_done);
}

/* Where it can, the copy starts on the program's own table of descriptors, and then leaves it. A
 * table of its own would for a moment keep open a socket that the program has closed. */
pid_t ta_copy_start(const struct ta_order *order) {
  snprintf(lock_path, sizeof lock_path, "%s.%" PRIu64 TA_COPY_SUFFIX, order->prefix, order->number);
  void *const lock = map_lock();
  if (lock == MAP_FAILED)
    return -1;
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  const unsigned long flags = ta_process_can_leave_files() ? CLONE_FILES : 0;
  const pid_t pid = (pid_t)syscall(SYS_clone, flags, NULL, NULL, NULL, NULL);
  if (pid == 0)
    be_copy(order);
  const int error = errno;
  sigprocmask(SIG_SETMASK, &before, NULL);
  munmap(lock, 1);
  if (pid < 0)
    unlink(lock_path);
  errno = error;
  return pid;
}
