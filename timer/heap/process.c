#include "timer/heap/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* close_range(2) has this number on every processor, and older headers lack both. */
enum { CLOSE_RANGE = 436, CLOSE_RANGE_AFTER_UNSHARING = 2 };

enum { TEXT_BYTES = 2048 };

/* The start of a file; nothing if it cannot be read. */
static const char *read_text(char *text, size_t capacity, const char *folder, const char *name) {
  snprintf(text, capacity, "%s/%s", folder, name);
  const int file = open(text, O_RDONLY | O_CLOEXEC);
  const ssize_t bytes = file < 0 ? 0 : read(file, text, capacity - 1);
  if (file >= 0)
    close(file);
  text[bytes > 0 ? bytes : 0] = '\0';
  return text;
}

/* The number that follows `key` in a file, or 0. */
static uint64_t read_number(const char *folder, const char *name, const char *key) {
  char text[TEXT_BYTES];
  const char *const found = strstr(read_text(text, sizeof text, folder, name), key);
  return found == NULL ? 0 : strtoull(found + strlen(key), NULL, 10);
}

struct ta_resident ta_process_resident(void) {
  char text[128], *next = NULL;
  const uint64_t page_bytes = (uint64_t)getpagesize();
  (void)strtoull(read_text(text, sizeof text, "/proc/self", "statm"), &next, 10);
  const uint64_t pages = strtoull(next, &next, 10);
  return (struct ta_resident){pages * page_bytes, strtoull(next, NULL, 10) * page_bytes};
}

uint64_t ta_process_resident_part(const void *start, const void *end) {
  unsigned char flags[TEXT_BYTES];
  const uintptr_t page_bytes = (uintptr_t)getpagesize();
  uint64_t bytes = 0;
  for (uintptr_t at = (uintptr_t)start & -page_bytes; at < (uintptr_t)end;
       at += sizeof flags * page_bytes) {
    const size_t left = ((uintptr_t)end - at + page_bytes - 1) / page_bytes;
    const size_t pages = left < sizeof flags ? left : sizeof flags;
    if (mincore((void *)at, pages * page_bytes, flags) != 0)
      break;
    for (size_t i = 0; i < pages; i++)
      bytes += (flags[i] & 1) * page_bytes;
  }
  return bytes;
}

static uint64_t within_limit(uint64_t room_bytes, uint64_t limit_bytes, uint64_t used_bytes) {
  const uint64_t left_bytes = limit_bytes > used_bytes ? limit_bytes - used_bytes : 0;
  return limit_bytes != 0 && left_bytes < room_bytes ? left_bytes : room_bytes;
}

/* The cache of files is left out of what a cgroup uses, because it gives way. */
uint64_t ta_process_room_bytes(void) {
  uint64_t bytes = read_number("/proc", "meminfo", "MemAvailable:") * 1024;
  bytes = bytes == 0 ? UINT64_MAX : bytes;
  static const char version_1[] = "/sys/fs/cgroup/memory", version_2[] = "/sys/fs/cgroup";
  bytes = within_limit(bytes, read_number(version_1, "memory.limit_in_bytes", ""),
                       read_number(version_1, "memory.stat", "total_rss "));
  char text[TEXT_BYTES], folder[TEXT_BYTES];
  const char *const line = strstr(read_text(text, sizeof text, "/proc/self", "cgroup"), "0::/");
  const char *const path = line == NULL ? "" : line + strlen("0::");
  snprintf(folder, sizeof folder, "%s%.*s", version_2, (int)strcspn(path, "\n"), path);
  for (; strlen(folder) >= strlen(version_2); *strrchr(folder, '/') = '\0')
    bytes = within_limit(bytes, read_number(folder, "memory.max", ""),
                         read_number(folder, "memory.stat", "anon "));
  return bytes;
}

/* Calls `holds` for each number that names an entry of `folder`, until one is false. */
static bool holds_for_each(const char *folder, bool (*holds)(long number, int listing)) {
  _Alignas(struct dirent) char entries[TEXT_BYTES];
  const int listing = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  bool all = listing >= 0;
  for (long bytes = 0; all && (bytes = syscall(SYS_getdents64, listing, entries, TEXT_BYTES)) > 0;)
    for (long at = 0; all && at < bytes; at += ((struct dirent *)(entries + at))->d_reclen) {
      const char *const name = ((struct dirent *)(entries + at))->d_name;
      all = *name == '.' || holds(strtol(name, NULL, 10), listing);
    }
  if (listing >= 0)
    close(listing);
  return all;
}

static bool is_asleep(long thread, int listing) {
  (void)listing;
  char text[128], name[32];
  snprintf(name, sizeof name, "%ld/stat", thread);
  const char *const end = strrchr(read_text(text, sizeof text, "/proc/self/task", name), ')');
  return thread == syscall(SYS_gettid) || end == NULL || (end[2] != 'R' && end[2] != 'D');
}

bool ta_process_is_asleep(void) {
  return holds_for_each("/proc/self/task", is_asleep);
}

bool ta_process_can_leave_files(void) {
  return syscall(CLOSE_RANGE, UINT_MAX, UINT_MAX, 0) == 0 || unshare(0) == 0;
}

static bool close_other(long descriptor, int listing) {
  if (descriptor != listing)
    close((int)descriptor);
  return true;
}

void ta_process_leave_files(void) {
  if (syscall(CLOSE_RANGE, 0, UINT_MAX, CLOSE_RANGE_AFTER_UNSHARING) == 0)
    return;
  unshare(CLONE_FILES);
  if (!holds_for_each("/proc/thread-self/fd", close_other))
    for (long descriptor = sysconf(_SC_OPEN_MAX); descriptor-- > 0;)
      close((int)descriptor);
}
