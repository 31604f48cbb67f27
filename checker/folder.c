#include "checker/folder.h"

#include "checker/memcheck.h"
#include "checker/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char *folder;
static pid_t owner;
static uint64_t stamp;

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
    snprintf(given, sizeof given, "%s/" TA_LOG_FILE ".%ld", folder, (long)owner);
    own_path(own, TA_LOG_FILE);
    rename(given, own);
  }
  errno = saved_errno;
}

static void note_lack_of_valgrind(void) {
  const int saved_errno = errno;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/" TA_NO_VALGRIND_FILE, folder);
  const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (file >= 0)
    close(file);
  errno = saved_errno;
}

void ta_folder_start(const char *path) {
  if (path == NULL)
    return;
  /* A copy, because a program may write over its environment. */
  if ((folder = strdup(path)) == NULL || pthread_atfork(NULL, NULL, claim_files) != 0)
    ta_out_of_memory();
  claim_files();
  if (ta_memcheck_mode == TA_MEMCHECK_OFF)
    note_lack_of_valgrind();
}

int ta_folder_open(const char *name, int flags) {
  if (folder == NULL)
    return -1;
  if (owner != getpid()) /* clone and _Fork run no handlers */
    claim_files();
  char path[PATH_MAX];
  own_path(path, name);
  return open(path, flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
}
