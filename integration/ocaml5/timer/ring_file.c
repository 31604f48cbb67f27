#include "integration/ocaml5/timer/ring_file.h"

#include "integration/ocaml5/timer/internals.h"
#include "integration/ocaml5/timer/ring_size.h"
#include "timer/clock.h"
#include "timer/record.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The memfd stays open, because a program that reads its own events opens the ring again. It gets
 * the highest number up to LAST_DESCRIPTOR, so that the program's files keep their usual numbers.
 * A program that may open fewer than FEWEST_DESCRIPTORS files cannot spare one. */
enum { LAST_DESCRIPTOR = 1023, FEWEST_DESCRIPTORS = 16 };

/* The size of the buffer in which the runtime builds the ring's path. */
enum { PATH_BYTES = RUNTIME_EVENTS_MAX_MSG_LENGTH };

static struct {
  size_t bytes;
  char folder[PATH_BYTES];
  int descriptor; /* of the memfd; -1 for a file in the user's folder */
  struct stat identity;
} file = {.descriptor = -1};

/* The memfd that this thread has made for the child of the fork in progress, or -1. */
TA_PER_THREAD int child_descriptor = -1;

static uint64_t limit_of(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : 0;
}

/* Growing any file past RLIMIT_FSIZE, even a memfd, raises SIGXFSZ. */
static bool is_size_allowed(void) {
  return limit_of(RLIMIT_FSIZE) >= file.bytes;
}

/* Whether the runtime will be able to open `path`. That takes two free descriptors, because the
 * bytecode runtime has the program's file open at that moment. */
static bool can_open(const char *path, int flags) {
  const int first = open(path, flags | O_CLOEXEC);
  if (first < 0)
    return false;
  const int second = fcntl(first, F_DUPFD_CLOEXEC, 0);
  close(first);
  return second >= 0 && close(second) == 0;
}

static struct ta_ring_view view_of(int descriptor) {
  const void *const start = mmap(NULL, file.bytes, PROT_READ, MAP_SHARED, descriptor, 0);
  return (struct ta_ring_view){start == MAP_FAILED ? NULL : start, file.bytes};
}

/* Returns a descriptor, or -1. */
static int new_memory(void) {
  const int memory = is_size_allowed() ? memfd_create("treealloc.events", MFD_CLOEXEC) : -1;
  if (memory < 0 || ftruncate(memory, (off_t)file.bytes) == 0)
    return memory;
  close(memory);
  return -1;
}

/* The runtime appends "/PID.events" to the folder that it is given, with snprintf. A "folder" that
 * fills the whole buffer leaves no room for that, and so is opened as it stands. Repeated slashes
 * make /proc/self/fd/N that long. */
static void name_descriptor(int descriptor) {
  static const char prefix[] = "/proc/self/fd";
  char number[16];
  const size_t number_bytes = (size_t)snprintf(number, sizeof number, "%d", descriptor) + 1;
  memset(file.folder, '/', sizeof file.folder);
  memcpy(file.folder, prefix, sizeof prefix - 1);
  memcpy(file.folder + sizeof file.folder - number_bytes, number, number_bytes);
}

static struct ta_ring_view create_in_memory(void) {
  struct ta_ring_view view = {0};
  const uint64_t descriptors = limit_of(RLIMIT_NOFILE);
  const int memory = descriptors >= FEWEST_DESCRIPTORS ? new_memory() : -1;
  if (memory < 0)
    return view;
  file.descriptor = fcntl(memory, F_DUPFD_CLOEXEC, (int)ta_least(descriptors - 1, LAST_DESCRIPTOR));
  close(memory);
  if (file.descriptor < 0)
    return view;
  name_descriptor(file.descriptor);
  if (fstat(file.descriptor, &file.identity) == 0 && can_open(file.folder, O_RDWR))
    view = view_of(file.descriptor);
  if (view.start == NULL)
    close(file.descriptor);
  return view;
}

static bool folder_has_room(void) {
  struct statvfs disk;
  return is_size_allowed() && can_open(file.folder, O_PATH | O_DIRECTORY) &&
         faccessat(AT_FDCWD, file.folder, W_OK | X_OK, AT_EACCESS) == 0 &&
         statvfs(file.folder, &disk) == 0 && (uint64_t)disk.f_bavail * disk.f_frsize >= file.bytes;
}

/* Takes PID.events in the user's folder, and reserves its blocks. The mapping keeps a lock on the
 * file, by which a process with the same pid in another namespace sees that the name is in use.
 * `must_replace` is for a forked child, which cannot do without a ring: it unlinks the other's
 * file, which that process has mapped and can go on using. */
static struct ta_ring_view create_in_folder(bool must_replace) {
  struct ta_ring_view view = {0};
  char path[2 * PATH_BYTES];
  if (snprintf(path, sizeof path, "%s/%d.events", file.folder, (int)getpid()) >= PATH_BYTES)
    return view;
  if (must_replace)
    unlink(path);
  const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor < 0)
    return view;
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
    if (posix_fallocate(descriptor, 0, (off_t)file.bytes) == 0)
      view = view_of(descriptor);
    if (view.start == NULL)
      unlink(path);
  }
  close(descriptor);
  return view;
}

struct ta_ring_view ta_ring_file_create(const char *chosen_folder) {
  const struct ta_ring_view none = {0};
  file.bytes = ta_ring_size_bytes(limit_of(RLIMIT_AS));
  if (file.bytes == 0)
    return none;
  if (chosen_folder == NULL)
    return create_in_memory();
  snprintf(file.folder, sizeof file.folder, "%s", chosen_folder);
  return folder_has_room() ? create_in_folder(false) : none;
}

const char *ta_ring_file_folder(void) {
  return file.folder;
}

/* A daemon may have closed every descriptor, and may then have opened a file under our number. */
static bool is_number_ours_or_free(void) {
  struct stat now;
  return (uint64_t)file.descriptor < limit_of(RLIMIT_NOFILE) &&
         (fstat(file.descriptor, &now) != 0 ||
          (now.st_dev == file.identity.st_dev && now.st_ino == file.identity.st_ino));
}

/* Since it started, the program may have changed its user, root, limits or working folder. */
bool ta_ring_file_prepare_fork(void) {
  if (file.descriptor < 0)
    return folder_has_room();
  if (is_number_ours_or_free() && can_open("/proc/self/fd", O_PATH | O_DIRECTORY))
    child_descriptor = new_memory();
  return child_descriptor >= 0;
}

void ta_ring_file_after_fork(void) {
  if (child_descriptor >= 0)
    close(child_descriptor);
  child_descriptor = -1;
}

struct ta_ring_view ta_ring_file_for_child(void) {
  if (file.descriptor < 0)
    return create_in_folder(true);
  if (child_descriptor != file.descriptor) {
    dup3(child_descriptor, file.descriptor, O_CLOEXEC);
    close(child_descriptor);
  }
  child_descriptor = -1;
  fstat(file.descriptor, &file.identity);
  return view_of(file.descriptor);
}

/* The runtime keeps the address of its mapping to itself, so it is looked up in the kernel's list.
 * NULL if there is none. */
static void *runtime_mapping(void) {
  FILE *const maps = fopen("/proc/self/maps", "re");
  if (maps == NULL)
    return NULL;
  const uintptr_t page_bytes = (uintptr_t)sysconf(_SC_PAGESIZE);
  void *found = NULL;
  for (char line[2 * PATH_BYTES]; found == NULL && fgets(line, sizeof line, maps) != NULL;) {
    char *rest = NULL;
    const uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
    if (end - start - file.bytes < page_bytes && strncmp(rest, " rw-s", strlen(" rw-s")) == 0 &&
        strstr(rest, ".events") != NULL)
      found = (void *)start;
  }
  fclose(maps);
  return found;
}

void ta_ring_file_leave_parent(bool has_own_file) {
  struct runtime_events_metadata_header *const ring = runtime_mapping();
  if (ring == NULL)
    return;
  const struct runtime_events_metadata_header header = *ring;
  const int descriptor = has_own_file ? file.descriptor : -1;
  const int kind = descriptor >= 0 ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  if (mmap(ring, file.bytes, PROT_READ | PROT_WRITE, kind | MAP_FIXED, descriptor, 0) == ring)
    *ring = header;
}
