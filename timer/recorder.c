#include "timer/recorder.h"

#include "timer/clock.h"
#include "timer/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct ta_record private_record;
struct ta_record *ta_record = &private_record;

/* A spin lock, because a mutex would add a tenth to the cost of the hooks. `wants_lock` is set
 * while this thread holds it or waits for it. */
static atomic_flag lock = ATOMIC_FLAG_INIT;
TA_PER_THREAD volatile bool wants_lock;

static struct {
  const char *folder;
  const struct ta_recorded_runtime *runtime;
  char start_folder[TA_PATH_BYTES];
  struct ta_code_file program;
  uint64_t start_at, cpu_before_ns, pid_namespace;
  pid_t pid;
  bool asleep; /* in a forked child, until ta_recorder_wake */
} recorder;

/* Creates and maps the record's file, or returns NULL with errno set. The disk blocks are reserved
 * first, because a write to a sparse mapping on a full disk raises SIGBUS. */
static struct ta_record *map_new_file(void) {
  char path[PATH_MAX];
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof(struct ta_record)) {
    errno = EFBIG; /* trying would raise SIGXFSZ */
    return NULL;
  }
  snprintf(path, sizeof path, "%s/" TA_RECORD_PREFIX "XXXXXX", recorder.folder);
  const int file = mkostemp(path, O_CLOEXEC);
  if (file < 0)
    return NULL;
  void *memory = MAP_FAILED;
  /* The mode is for a program whose umask would keep the command from reading. */
  if (fchmod(file, 0600) == 0 && flock(file, LOCK_SH) == 0 &&
      (errno = posix_fallocate(file, 0, sizeof(struct ta_record))) == 0)
    memory = mmap(NULL, sizeof(struct ta_record), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  const int error = errno;
  close(file);
  if (memory == MAP_FAILED)
    unlink(path);
  errno = error;
  return memory == MAP_FAILED ? NULL : memory;
}

static void leave_mark_of_failure(int error) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/" TA_UNRECORDED_PREFIX "%d", recorder.folder, error);
  mknod(path, S_IFREG | 0600, 0);
}

static bool open_record(void) {
  struct ta_record *const record = map_new_file();
  if (record == NULL) {
    leave_mark_of_failure(errno);
    return false;
  }
  recorder.pid_namespace = ta_pid_namespace();
  record->head = (struct ta_record_head){.pid = (uint64_t)recorder.pid,
                                         .pid_namespace = recorder.pid_namespace,
                                         .start_at = recorder.start_at,
                                         .cpu_before_ns = recorder.cpu_before_ns};
  snprintf(record->release, sizeof record->release, "%s", recorder.runtime->release);
  record->is_native = recorder.runtime->is_native;
  record->has_own_ring = recorder.runtime->has_own_ring;
  record->gaps = recorder.runtime->gaps;
  record->code_files[0] = recorder.program;
  __atomic_store_n(&record->head.magic, TA_RECORD_MAGIC, __ATOMIC_RELEASE);
  ta_record = record;
  return true;
}

static void begin_process(void) {
  recorder.pid = getpid();
  recorder.pid_namespace = 0;
  recorder.start_at = ta_clock_ns(CLOCK_MONOTONIC);
  recorder.cpu_before_ns = ta_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

static void on_fork(void) {
  const int saved_errno = errno;
  if (ta_record != &private_record)
    munmap(ta_record, sizeof *ta_record);
  ta_record = &private_record;
  recorder.asleep = true;
  ta_recorder_unlock(); /* another thread may have held the lock at the fork */
  ta_clock_reset();
  begin_process();
  recorder.runtime->on_fork();
  errno = saved_errno;
}

/* A child of vfork or clone runs no fork handler, so it still has its parent's record. In a new PID
 * namespace it may even have its parent's pid. */
static bool owns_record(void) {
  const uint64_t own = ta_pid_namespace(), recorded = recorder.pid_namespace;
  return recorder.pid == getpid() && (own == recorded || own == 0 || recorded == 0);
}

__attribute__((destructor)) static void on_process_exit(void) {
  if (recorder.runtime == NULL || !owns_record())
    return;
  ta_recorder_wake();
  /* A signal handler may call exit while a hook holds the lock. Taking it again would hang. */
  if (!wants_lock)
    recorder.runtime->on_exit();
  struct ta_record_head *const head = &ta_record->head;
  ta_read_rss(head, "/proc/self/status");
  head->cpu_ns = ta_clock_ns(CLOCK_PROCESS_CPUTIME_ID) - recorder.cpu_before_ns;
  head->exit_at = ta_clock_ns(CLOCK_MONOTONIC);
}

bool ta_recorder_start(const char *folder, const struct ta_recorded_runtime *runtime) {
  char path[TA_PATH_BYTES] = "";
  recorder.folder = folder;
  recorder.runtime = runtime;
  if (getcwd(recorder.start_folder, sizeof recorder.start_folder) == NULL)
    recorder.start_folder[0] = '\0';
  const ssize_t length = readlink("/proc/self/exe", path, sizeof path - 1);
  path[length > 0 ? length : 0] = '\0'; /* Valgrind leaves other bytes after the name */
  ta_code_file_set(&recorder.program, length > 0 ? path : program_invocation_name);
  begin_process();
  const bool is_open = open_record();
  if (is_open)
    pthread_atfork(NULL, NULL, on_fork);
  else
    recorder.runtime = NULL;
  return is_open;
}

void ta_recorder_wake(void) {
  if (!recorder.asleep)
    return;
  recorder.asleep = false;
  const int saved_errno = errno;
  open_record();
  errno = saved_errno;
}

void ta_recorder_lock(void) {
  wants_lock = true;
  while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire))
    sched_yield();
}

bool ta_recorder_try_lock(void) {
  enum { MOST_TRIES = 64 };
  wants_lock = true;
  for (unsigned i = 0; i < MOST_TRIES; i++) {
    if (!atomic_flag_test_and_set_explicit(&lock, memory_order_acquire))
      return true;
    sched_yield();
  }
  wants_lock = false;
  return false;
}

void ta_recorder_unlock(void) {
  atomic_flag_clear_explicit(&lock, memory_order_release);
  wants_lock = false;
}

bool ta_recorder_is_locked(void) {
  return wants_lock;
}

void ta_recorder_name_bytecode(const char *path) {
  char absolute[2 * TA_PATH_BYTES];
  if (path[0] != '/' && recorder.start_folder[0] != '\0') {
    snprintf(absolute, sizeof absolute, "%s/%s", recorder.start_folder, path);
    path = absolute;
  }
  ta_code_file_set(&recorder.program, path);
  ta_record->code_files[0] = recorder.program;
}

void ta_recorder_publish(const struct ta_settings *settings, uint64_t heap_words) {
  struct ta_record_head *const head = &ta_record->head;
  ta_record->settings = *settings;
  head->heap_bytes = heap_words * sizeof(uint64_t);
  ta_raise_to(&head->peak_heap_bytes, head->heap_bytes);
}

void ta_recorder_publish_live(uint64_t live_words) {
  struct ta_record_head *const head = &ta_record->head;
  head->live_bytes = live_words * sizeof(uint64_t);
  ta_raise_to(&head->peak_live_bytes, head->live_bytes);
}

void ta_code_file_set(struct ta_code_file *file, const char *path) {
  const int saved_errno = errno;
  const size_t bytes = strlen(path) + 1;
  if (bytes <= sizeof file->path) {
    file->modified_ns = ta_modified_ns(path);
    memcpy(file->path, path, bytes);
  }
  errno = saved_errno;
}
