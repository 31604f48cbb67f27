#include "integration/ocaml5/timer/ring.h"

#include "integration/ocaml5/timer/view.h"
#include "integration/timer/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RING_VERSION = 1 };

/* The runtime takes any value for a yes, so ours can tell who asked. */
static const char start_variable[] = "OCAML_RUNTIME_EVENTS_START", ours[] = "treealloc";
static const char folder_variable[] = "OCAML_RUNTIME_EVENTS_DIR";

static struct {
  const struct runtime_events_metadata_header *_Atomic header;
  size_t bytes;
  bool is_in_folder;
} ring;

static bool has_value(const char *variable, const char *text) {
  const char *const given = getenv(variable);
  return given != NULL && strcmp(given, text) == 0;
}

void ta_ring_withdraw(const char *folder) {
  if (has_value(start_variable, ours))
    unsetenv(start_variable);
  if (has_value(folder_variable, folder))
    unsetenv(folder_variable);
}

/* The runtime dies if it cannot make the file, which is large but sparse. */
static bool can_make_ring(const char *folder) {
  struct rlimit limit;
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY &&
         access(folder, W_OK | X_OK) == 0;
}

bool ta_ring_request(const char *folder) {
  ta_ring_withdraw(folder);
  const char *const chosen = getenv(folder_variable);
  if (getenv(start_variable) != NULL || !can_make_ring(chosen != NULL ? chosen : folder))
    return false;
  ring.is_in_folder = chosen == NULL;
  return setenv(folder_variable, folder, false) == 0 && setenv(start_variable, ours, true) == 0;
}

bool ta_ring_forget(const char *folder) {
  if (ring.header != NULL)
    munmap((void *)ring.header, ring.bytes);
  ring.header = NULL;
  /* A daemon may fork when the command and its folder are gone, and must not die of that. */
  if (ring.is_in_folder)
    mkdir(folder, 0700);
  return !ring.is_in_folder;
}

bool ta_ring_is_paused(void) {
  return !caml_runtime_events_are_active() && caml_runtime_events_current_location() != NULL;
}

static bool is_known(const struct runtime_events_metadata_header *header, size_t bytes) {
  return bytes >= sizeof *header && header->version == RING_VERSION &&
         header->ring_header_size_bytes == sizeof(struct runtime_events_buffer_header) &&
         header->ring_size_bytes == header->ring_size_elements * sizeof(uint64_t) &&
         header->data_offset + header->max_domains * header->ring_size_bytes <= bytes;
}

static void map_ring(void) {
  const char *const path = caml_runtime_events_current_location();
  const int file = path == NULL ? -1 : open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return;
  ring.bytes = (size_t)lseek(file, 0, SEEK_END);
  void *const memory = mmap(NULL, ring.bytes, PROT_READ, MAP_SHARED, file, 0);
  close(file);
  if (memory != MAP_FAILED && is_known(memory, ring.bytes))
    ring.header = memory;
  else if (memory != MAP_FAILED)
    munmap(memory, ring.bytes);
}

bool ta_ring_read(unsigned domain, uint64_t *cursor, struct ta_ring_reading *reading) {
  if (ring.header == NULL && (ta_record->gaps & TA_GAP_EVENTS) == 0) {
    const int saved_errno = errno;
    ta_recorder_lock();
    if (ring.header == NULL)
      map_ring();
    ta_recorder_unlock();
    errno = saved_errno;
  }
  const struct runtime_events_metadata_header *const header = ring.header;
  if (header == NULL || domain >= header->max_domains)
    return false;
  const char *const base = (const char *)header;
  struct runtime_events_buffer_header *const part =
      (struct runtime_events_buffer_header *)(base + header->headers_offset) + domain;
  *reading = (struct ta_ring_reading){
      (const uint64_t *)(base + header->data_offset + domain * header->ring_size_bytes),
      header->ring_size_elements - 1, atomic_load(&part->ring_tail),
      ta_excess(atomic_load(&part->ring_head), *cursor)};
  *cursor += reading->lost_words;
  return true;
}
