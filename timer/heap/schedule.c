#include "timer/heap/schedule.h"

#include "timer/heap/copy.h"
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

enum { MIB = 1 << 20, MOST_COPIES = 64, LISTENER_STACK_BYTES = MIB };

/* The margins, in percent, by which each figure must pass its record. */
enum {
  TRACKED_MARGIN = 30,
  NARROW_MARGIN = 10, /* of tracked bytes, while the allowance lasts */
  LIVE_MARGIN = 3,    /* the same, or once growth has paused */
  RESIDENT_MARGIN = 50,
  LEISURE_MARGIN = 3,   /* of tracked bytes, when the listener finds that there is time */
  STEP_BYTES = 2 * MIB, /* the least margin */
  FIRST_RESIDENT_BYTES = 16 * MIB,
};

/* A snapshot costs the program about a nanosecond for each resident byte, in page faults. The
 * allowance for that is a first sum, and one part in this many of the time since. At leisure the
 * listener leaves LEISURE_NS_PER_BYTE for each byte since the last snapshot. */
enum { FIRST_ALLOWANCE_NS = 50000000, ALLOWANCE_PART = 25, LEISURE_NS_PER_BYTE = 50 };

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
static _Atomic uint64_t tracked, added, tracked_record, live_record;
static _Atomic uint64_t resident_record, spent_ns, last_cost_ns;
static uint64_t tracked_at_fork; /* 0 unless this is a forked child */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of all that follows */
static struct copy {
  pid_t pid;
  unsigned request;
} copies[MOST_COPIES];
static size_t copy_count;
static unsigned started_request, failed_attempts;
static uint64_t last_ns, last_added;
static uint64_t leisure_most_bytes, leisure_failures;

static uint64_t plus_percent(uint64_t bytes, uint64_t percent) {
  return bytes + bytes / 100 * percent;
}

static uint64_t larger(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}

uint64_t ta_schedule_age_ns(void) {
  return ta_clock_ns(CLOCK_MONOTONIC) - start_ns;
}

static void make_due(void) {
  is_due = true;
  ta_host_interrupt();
}

static bool passes(uint64_t bytes, uint64_t record, uint64_t margin) {
  return bytes > larger(plus_percent(record, margin), record + STEP_BYTES);
}

static bool is_within_allowance(void) {
  return spent_ns + last_cost_ns < FIRST_ALLOWANCE_NS + ta_schedule_age_ns() / ALLOWANCE_PART;
}

void ta_schedule_grown(uint64_t tracked_bytes, uint64_t added_bytes) {
  tracked = tracked_bytes;
  added += added_bytes;
  if (!is_due && passes(tracked_bytes, tracked_record, NARROW_MARGIN) &&
      (passes(tracked_bytes, tracked_record, TRACKED_MARGIN) || is_within_allowance()))
    make_due();
}

/* No sample sees what fibers and C code take. This reading of the RSS needs no descriptor. */
static bool has_new_resident_peak(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  const uint64_t bytes = (uint64_t)usage.ru_maxrss * 1024;
  if (bytes <= larger(plus_percent(resident_record, RESIDENT_MARGIN), FIRST_RESIDENT_BYTES))
    return false;
  resident_record = bytes;
  return true;
}

/* Growth has paused if this cycle has found no more than the last, or little is new since then. */
void ta_schedule_marked(uint64_t tracked_bytes, uint64_t live_bytes) {
  static uint64_t previous_bytes;
  const uint64_t record = larger(live_record, control == NULL ? 0 : control->most_bytes);
  const bool has_paused = live_bytes <= plus_percent(previous_bytes, LIVE_MARGIN) ||
                          tracked_bytes <= plus_percent(live_bytes, LIVE_MARGIN);
  tracked = tracked_bytes;
  previous_bytes = live_bytes;
  if (live_bytes > larger(plus_percent(record, LIVE_MARGIN), STEP_BYTES) &&
      (has_paused || is_within_allowance())) {
    live_record = live_bytes;
    make_due();
  } else if (has_new_resident_peak()) {
    make_due();
  }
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
  tracked_record = larger(tracked_record, tracked);
  if (control == NULL)
    return;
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
  last_ns = ta_schedule_age_ns();
  last_added = added;
  last_cost_ns = order.resident.bytes;
  spent_ns += order.resident.bytes;
  resident_record = larger(resident_record, order.resident.bytes);
  if (pid > 0) {
    copies[copy_count++] = (struct copy){pid, request};
    control->snapshots++;
    control->longest_pause_ns = larger(control->longest_pause_ns, last_ns - at_ns);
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

/* A forked child that has not grown would only repeat what its parent's snapshots say. */
void ta_schedule_exit(enum ta_stacks stacks) {
  struct timespec limit;
  clock_gettime(CLOCK_REALTIME, &limit);
  limit.tv_sec += 2; /* a signal's handler may call exit while this thread holds the lock */
  if (control == NULL || control->is_over || pthread_mutex_timedlock(&lock, &limit) != 0)
    return;
  if (tracked_at_fork == 0 || control->snapshots > 0 || tracked > tracked_at_fork + STEP_BYTES) {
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

/* Whether the listener should ask for a snapshot that no margin of the program's has called for. A
 * program that is idle pays nothing for one. Each that sets no record doubles the next wait. */
static bool is_due_at_leisure(bool is_idle) {
  const uint64_t resident_bytes = ta_process_resident().bytes, most_bytes = control->most_bytes;
  if (resident_bytes > larger(plus_percent(resident_record, RESIDENT_MARGIN), FIRST_RESIDENT_BYTES))
    return true;
  if (control->counting > 0 || (control->snapshots == 0 && tracked_at_fork != 0))
    return false;
  if (control->snapshots > 0 && (tracked <= plus_percent(most_bytes, LEISURE_MARGIN) ||
                                 added - last_added <= most_bytes / 100 * LEISURE_MARGIN))
    return false;
  if (most_bytes > plus_percent(leisure_most_bytes, LEISURE_MARGIN))
    leisure_failures = 0;
  const uint64_t wait_ns = (resident_bytes * LEISURE_NS_PER_BYTE) << leisure_failures;
  if (!(is_idle && leisure_failures == 0) && ta_schedule_age_ns() - last_ns < wait_ns)
    return false;
  leisure_most_bytes = most_bytes;
  leisure_failures += leisure_failures < 8;
  return true;
}

static void *listen_for_requests(void *started) {
  ta_process_leave_files();
  prctl(PR_SET_NAME, "treealloc");
  sem_post(started);
  uint64_t added_before = 0;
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
    } else if (is_due || is_asked || is_due_at_leisure(added == added_before)) {
      is_due = true;
      graces = ta_host_interrupt() ? graces + 1 : 0;
    }
    pthread_mutex_unlock(&lock);
    added_before = added;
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
  tracked_at_fork = tracked + 1;
  tracked_record = live_record = tracked;
  is_due = false;
  is_asleep = true;
}

void ta_schedule_wake(void) {
  if (!is_asleep || !atomic_exchange(&is_asleep, false))
    return;
  pthread_mutex_lock(&lock);
  resident_record = ta_process_resident().bytes;
  open_control();
  pthread_mutex_unlock(&lock);
}
