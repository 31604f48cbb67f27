#include "timer/heap/schedule.h"

#include "timer/heap/copy.h"
#include "timer/heap/margins.h"
#include "timer/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { MOST_COPIES = 64, LISTENER_STACK_BYTES = 1 << 20 };

enum {
  TICK_MS = 200,
  GRACE_MS = 20,        /* for the program to come to a safe point */
  PATIENCE_GRACES = 50, /* after which a request is answered although the program is running */
  ATTEMPTS = 3,         /* for a request; the last one reads no stack */
};

static const char *folder;
static char prefix[PATH_MAX];
static struct ta_control *control; /* NULL in a forked child that has not woken, or cannot */
static atomic_bool is_asleep, is_due;
static uint64_t start_ns;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of all that follows */
static struct copy {
  pid_t pid;
  unsigned request;
} copies[MOST_COPIES];
static size_t copy_count;
static unsigned started_request, failed_attempts;

uint64_t ta_schedule_age_ns(void) {
  return ta_clock_ns(CLOCK_MONOTONIC) - start_ns;
}

static void make_due(void) {
  is_due = true;
  ta_host_interrupt();
}

void ta_schedule_grown(uint64_t tracked_bytes, uint64_t added_bytes) {
  if (ta_margins_grown(tracked_bytes, added_bytes, ta_schedule_age_ns()) && !is_due)
    make_due();
}

void ta_schedule_marked(uint64_t tracked_bytes, uint64_t live_bytes) {
  if (ta_margins_marked(tracked_bytes, live_bytes, control == NULL ? 0 : control->most_bytes,
                        ta_schedule_age_ns()))
    make_due();
}

bool ta_schedule_is_due(void) {
  return atomic_load_explicit(&is_due, memory_order_relaxed);
}

static void fail_request(unsigned request) {
  if (++failed_attempts < ATTEMPTS) {
    started_request = request - 1;
    return;
  }
  failed_attempts = 0;
  control->refused = request;
  ta_control_ring(control);
}

static void reap(void) {
  for (size_t i = copy_count; i-- > 0;) {
    int status = 0;
    if (waitpid(copies[i].pid, &status, (int)(__WCLONE | WNOHANG)) == 0)
      continue;
    if (copies[i].request != 0 && status != 0)
      fail_request(copies[i].request);
    else if (copies[i].request != 0)
      failed_attempts = 0;
    copies[i] = copies[--copy_count];
  }
  if (copy_count == 0)
    control->counting = 0; /* a copy that crashed has not counted itself out */
}

/* The caller holds the lock. */
static void take(enum ta_stacks stacks, bool is_at_exit) {
  const uint64_t at_ns = ta_schedule_age_ns();
  is_due = false;
  if (control == NULL) {
    ta_margins_taken(0, at_ns);
    return;
  }
  reap();
  const unsigned asked = control->asked, request = asked == started_request ? 0 : asked;
  started_request = asked;
  const struct ta_order order = {control,
                                 prefix,
                                 getpid(),
                                 control->snapshots + 1,
                                 at_ns,
                                 request,
                                 is_at_exit,
                                 failed_attempts + 1 == ATTEMPTS ? TA_NO_STACKS : stacks,
                                 ta_process_resident()};
  control->counting++;
  errno = EAGAIN;
  const pid_t pid = copy_count < MOST_COPIES ? ta_copy_start(&order) : -1;
  const uint64_t end_ns = ta_schedule_age_ns();
  ta_margins_taken(order.resident.bytes, end_ns);
  if (pid > 0) {
    copies[copy_count++] = (struct copy){pid, request};
    control->snapshots++;
    if (end_ns - at_ns > control->longest_pause_ns)
      control->longest_pause_ns = end_ns - at_ns;
    return;
  }
  control->error = errno;
  control->counting--;
  if (request != 0)
    fail_request(request);
}

void ta_schedule_serve(void) {
  const int saved_errno = errno;
  ta_schedule_wake();
  pthread_mutex_lock(&lock);
  if (is_due && control != NULL && control->is_over)
    is_due = false;
  if (is_due)
    take(TA_ALL_STACKS, false);
  pthread_mutex_unlock(&lock);
  errno = saved_errno;
}

void ta_schedule_exit(enum ta_stacks stacks) {
  struct timespec limit;
  clock_gettime(CLOCK_REALTIME, &limit);
  limit.tv_sec += 2; /* a signal's handler may call exit while this thread holds the lock */
  if (control == NULL || control->is_over || pthread_mutex_timedlock(&lock, &limit) != 0)
    return;
  if (control->snapshots > 0 || !ta_margins_is_like_parent()) {
    take(stacks, true);
  } else {
    static char path[sizeof prefix + sizeof TA_CONTROL_SUFFIX];
    snprintf(path, sizeof path, "%s" TA_CONTROL_SUFFIX, prefix);
    unlink(path);
  }
  control->is_over = true;
  ta_control_ring(control);
  pthread_mutex_unlock(&lock);
}

/* A process gets its first snapshot soon, so that there is something to report if it is killed. */
static bool is_due_at_leisure(void) {
  const uint64_t resident_bytes = ta_process_resident().bytes;
  if (control->snapshots == 0)
    return !ta_margins_is_like_parent();
  return ta_margins_pass_resident(resident_bytes) ||
         (control->counting == 0 &&
          ta_margins_at_leisure(resident_bytes, control->most_bytes, ta_schedule_age_ns()));
}

static void *listen_for_requests(void *started) {
  ta_process_leave_files();
  prctl(PR_SET_NAME, "treealloc");
  sem_post(started);
  for (unsigned graces = 0;;) {
    const unsigned heard = control->bell;
    pthread_mutex_lock(&lock);
    reap();
    const bool is_asked = control->asked != started_request;
    if (control->is_over) {
      is_due = false;
    } else if (is_due && graces > 0 &&
               (ta_process_is_asleep() || (is_asked && graces > PATIENCE_GRACES))) {
      take(TA_ALL_STACKS, false);
    } else if (is_due || is_asked || is_due_at_leisure()) {
      is_due = true;
      graces = ta_host_interrupt() ? graces + 1 : 0;
    }
    pthread_mutex_unlock(&lock);
    graces = is_due ? graces : 0;
    ta_control_wait(control, heard, is_due && graces <= PATIENCE_GRACES ? GRACE_MS : TICK_MS);
  }
  return NULL;
}

/* The listener takes no signal. It has descriptors of its own, so that the files which it opens
 * cannot take a number that the program is counting on. */
static void start_listener(void) {
  static sem_t started;
  sigset_t all, before;
  pthread_attr_t attributes;
  pthread_t thread;
  if (!ta_process_can_leave_files())
    return;
  sem_init(&started, 0, 0);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, LISTENER_STACK_BYTES);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  control->has_listener = pthread_create(&thread, &attributes, listen_for_requests, &started) == 0;
  while (control->has_listener && sem_wait(&started) != 0)
    continue;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
}

/* The file is written before it is mapped, so that a full disk is an error and not a SIGBUS. */
static bool open_control(void) {
  static char path[sizeof prefix + sizeof TA_CONTROL_SUFFIX];
  static const struct ta_control first = {.magic = TA_CONTROL_MAGIC};
  snprintf(prefix, sizeof prefix, "%s/" TA_HEAP_PREFIX "%d-%" PRIu64, folder, (int)getpid(),
           start_ns);
  snprintf(path, sizeof path, "%s" TA_CONTROL_SUFFIX, prefix);
  struct rlimit limit;
  errno = EFBIG;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < sizeof first)
    return false;
  const int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0)
    return false;
  void *const page = write(file, &first, sizeof first) == sizeof first
                         ? mmap(NULL, sizeof first, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                         : MAP_FAILED;
  const int error = errno;
  close(file);
  errno = error;
  if (page == MAP_FAILED)
    return false;
  control = page;
  start_listener();
  return true;
}

bool ta_schedule_start(const char *given_folder) {
  folder = given_folder;
  start_ns = ta_clock_ns(CLOCK_MONOTONIC);
  return open_control();
}

void ta_schedule_after_fork(void) {
  pthread_mutex_init(&lock, NULL);
  if (control != NULL)
    munmap(control, sizeof *control);
  control = NULL;
  copy_count = started_request = failed_attempts = 0;
  ta_margins_after_fork();
  is_due = false;
  is_asleep = true;
}

void ta_schedule_wake(void) {
  if (!is_asleep || !atomic_exchange(&is_asleep, false))
    return;
  pthread_mutex_lock(&lock);
  open_control();
  pthread_mutex_unlock(&lock);
}
