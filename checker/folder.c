#include "checker/folder.h"

#include "checker/memcheck.h"
#include "checker/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Empty if there is none. It leaves room for a file's name in a path. */
static char folder[PATH_MAX - 128];
static pid_t owner;
static uint64_t stamp;

/* 0 if that cannot be learnt. */
static long parent_of(long pid) {
  char text[256];
  snprintf(text, sizeof text, "/proc/%ld/stat", pid);
  const int file = open(text, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return 0;
  const ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  text[length < 0 ? 0 : length] = '\0';
  const char *const name_end = strrchr(text, ')');
  return name_end == NULL ? 0 : strtol(name_end + strlen(") S"), NULL, 10);
}

/* If the process `pid` is a `treealloc check` of this user's, sets its variables here. */
static bool take_environment_of(long pid) {
  char path[64];
  struct stat status;
  snprintf(path, sizeof path, "/proc/%ld/fd/%d/" TA_ENVIRONMENT_FILE, pid, TA_FOLDER_DESCRIPTOR);
  FILE *const file =
      stat(path, &status) == 0 && status.st_uid == geteuid() && S_ISREG(status.st_mode)
          ? fopen(path, "re")
          : NULL;
  if (file == NULL)
    return false;
  char *line = NULL;
  for (size_t bytes = 0; getdelim(&line, &bytes, '\0', file) > 0;) {
    char *text = line;
    const char *const name = strsep(&text, "=");
    if (text != NULL && strncmp(name, "TREEALLOC_", strlen("TREEALLOC_")) == 0)
      setenv(name, text, false);
  }
  free(line);
  fclose(file);
  return true;
}

/* The process's own settings come last, and so prevail. */
static void restore_options(void) {
  const char *const given = getenv(TA_OPTIONS_VARIABLE), *const own = getenv("TREEALLOC_OPTIONS");
  if (given == NULL || (own != NULL && strstr(own, given) != NULL))
    return;
  char *both = NULL;
  if (asprintf(&both, "%s,%s", given, own == NULL ? "" : own) < 0 ||
      setenv("TREEALLOC_OPTIONS", both, true) != 0)
    ta_out_of_memory();
  free(both);
}

const char *ta_folder_find(void) {
  if (getauxval(AT_SECURE) != 0)
    return NULL;
  if (getenv(TA_CHECK_FOLDER_VARIABLE) == NULL)
    for (long pid = getppid(); pid > 0 && !take_environment_of(pid);)
      pid = parent_of(pid);
  restore_options();
  const char *const path = getenv(TA_CHECK_FOLDER_VARIABLE);
  if (path == NULL || strlen(path) >= sizeof folder || access(path, W_OK) != 0)
    return NULL;
  /* A copy, because a program may write over its environment. */
  return memcpy(folder, path, strlen(path) + 1);
}

int ta_folder_lock(void) {
  enum { ABOVE_A_SHELLS = 100 }; /* Valgrind may be started through a script */
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/" TA_RUNNING_FILE, folder);
  const int file = folder[0] == '\0' ? -1 : open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return -1;
  const int lock = flock(file, LOCK_SH) == 0 ? fcntl(file, F_DUPFD, ABOVE_A_SHELLS) : -1;
  close(file);
  return lock;
}

void ta_folder_plain_path(char path[PATH_MAX], const char *name) {
  snprintf(path, PATH_MAX, "%s/%s.%ld", folder, name, (long)getpid());
}

static void own_path(char path[PATH_MAX], const char *name) {
  snprintf(path, PATH_MAX, "%s/%s.%ld.%" PRIu64, folder, name, (long)owner, stamp);
}

/* Chooses this process's stamp, and moves its log out of the way of the next process with the same
 * pid, for which Valgrind would empty it. Valgrind keeps the file open, and so follows it. */
static void claim_files(void) {
  const int saved_errno = errno;
  struct timespec now = {0};
  clock_gettime(CLOCK_REALTIME, &now);
  stamp = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
  owner = getpid();
  if (ta_memcheck_mode == TA_MEMCHECK_LOGS) {
    char given[PATH_MAX], own[PATH_MAX];
    ta_folder_plain_path(given, TA_LOG_FILE);
    own_path(own, TA_LOG_FILE);
    rename(given, own);
  }
  errno = saved_errno;
}

void ta_folder_start(int lock) {
  /* A mapping keeps the lock, and leaves the program no descriptor to stumble on or to close. */
  if (lock >= 0) {
    (void)mmap(NULL, 1, PROT_NONE, MAP_SHARED, lock, 0);
    close(lock);
  }
  if (folder[0] == '\0')
    return;
  if (pthread_atfork(NULL, NULL, claim_files) != 0)
    ta_out_of_memory();
  claim_files();
  ta_folder_mark(TA_STARTED_FILE);
}

/* False if there is no folder. */
static bool find_own(char path[PATH_MAX], const char *name) {
  if (folder[0] == '\0')
    return false;
  if (owner != getpid()) /* clone and _Fork run no handlers */
    claim_files();
  own_path(path, name);
  return true;
}

int ta_folder_open(const char *name, int flags) {
  char path[PATH_MAX];
  return find_own(path, name) ? open(path, flags | O_CLOEXEC, S_IRUSR | S_IWUSR) : -1;
}

void ta_folder_mark(const char *name) {
  char path[PATH_MAX];
  if (find_own(path, name))
    mknod(path, S_IFREG | S_IRUSR | S_IWUSR, 0);
}

void ta_folder_warn(const char *format, ...) {
  const int saved_errno = errno;
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  const int file = ta_folder_open(TA_WARNINGS_FILE, O_WRONLY | O_CREAT | O_APPEND);
  if (file < 0 || dprintf(file, "%s\n", text) < 0)
    dprintf(STDERR_FILENO, "treealloc: warning: %s\n", text);
  if (file >= 0)
    close(file);
  errno = saved_errno;
}
