#include "timer/system.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

uint64_t ta_pid_namespace(void) {
  struct stat status;
  return stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
}

/* Like any folder, this one has two links, and one more for each folder in it: one for a thread. */
bool ta_is_only_thread(void) {
  struct stat status;
  return stat("/proc/self/task", &status) == 0 && status.st_nlink == 3;
}

uint64_t ta_modified_ns(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? ta_timespec_ns(status.st_mtim) : 0;
}

static uint64_t field_bytes(const char *status, const char *name) {
  const char *const field = strstr(status, name);
  return field == NULL ? 0 : strtoull(field + strlen(name), NULL, 10) * 1024;
}

void ta_read_rss(struct ta_record_head *head, const char *status_path) {
  char status[4096];
  const int file = open(status_path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return;
  const ssize_t bytes = read(file, status, sizeof status - 1);
  close(file);
  status[bytes > 0 ? bytes : 0] = '\0';
  const uint64_t rss_bytes = field_bytes(status, "\nVmRSS:");
  if (rss_bytes != 0) {
    head->rss_bytes = rss_bytes;
    head->anonymous_bytes = field_bytes(status, "\nRssAnon:");
  }
  ta_raise_to(&head->peak_rss_bytes, field_bytes(status, "\nVmHWM:"));
}
