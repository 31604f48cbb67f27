#include "integration/ocaml5/timer/ring.h"

#include "integration/ocaml5/timer/internals.h"
#include "timer/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RING_VERSION = 1 };

/* The runtime loops for ever if an item does not fit in a domain's part, and keeps the file's size
 * in an int, of which the headers and the names of custom events need less than 2 MiB. */
enum { LEAST_LOG_WORDS = 4, MOST_LOG_WORDS = 27, MOST_DATA_BYTES = INT_MAX - (2 << 20) };

static const char start_variable[] = "OCAML_RUNTIME_EVENTS_START";
static const char folder_variable[] = "OCAML_RUNTIME_EVENTS_DIR";

static struct {
  const struct runtime_events_metadata_header *_Atomic header;
  size_t bytes;
  bool is_in_folder;
  const char *wanted_in; /* our folder, while a request stands */
} ring;

static const char *answer(const char *variable) {
  const bool ours = strcmp(variable, start_variable) == 0 || strcmp(variable, folder_variable) == 0;
  return ours ? ring.wanted_in : NULL;
}

void ta_ring_withdraw(void) {
  ring.wanted_in = NULL;
}

/* The runtime dies if it cannot make the file, which is large but sparse. */
static bool can_make_ring(const char *folder) {
  struct rlimit limit;
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY &&
         faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) == 0;
}

/* The runtime has not read its settings yet. */
static uint64_t setting(char letter, uint64_t amount) {
  const char *text = getenv("OCAMLRUNPARAM");
  if (text == NULL)
    text = getenv("CAMLRUNPARAM");
  for (; text != NULL; text = strchr(text, ',')) {
    text += strspn(text, ",");
    if (text[0] != letter)
      continue;
    amount = 1;
    if (text[1] != '=')
      continue;
    char *unit = NULL;
    amount = (uint32_t)strtoul(text + 2, &unit, strncmp(text + 2, "0x", 2) == 0 ? 16 : 10);
    amount <<= *unit == 'k' ? 10 : *unit == 'M' ? 20 : *unit == 'G' ? 30 : 0;
  }
  return amount;
}

static bool has_workable_size(void) {
  const uint64_t log_words = setting('e', Default_runtime_events_log_wsize);
  return log_words >= LEAST_LOG_WORDS && log_words <= MOST_LOG_WORDS &&
         setting('d', Max_domains_def) <= MOST_DATA_BYTES / (sizeof(uint64_t) << log_words);
}

/* The runtime gives a child a ring if its parent has one. By now the program may have changed its
 * user, its root, its limits or its working folder, and its child must not die of our request. */
static void before_fork(void) {
  if (Caml_state_opt == NULL || !caml_domain_alone())
    return;
  const char *const path = caml_runtime_events_current_location();
  const char *const name = path == NULL ? NULL : strrchr(path, '/');
  if (name == NULL)
    return;
  const int saved_errno = errno;
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%.*s/", (int)(name - path), path);
  if (!can_make_ring(folder)) {
    caml_runtime_events_destroy();
    ta_recorder_note_gap(TA_GAP_EVENTS);
  }
  errno = saved_errno;
}

bool ta_ring_request(const struct ta_attachment *attachment) {
  const char *const folder = attachment->folder;
  const char *const chosen = getenv(folder_variable);
  if (getenv(start_variable) != NULL || !has_workable_size() ||
      !can_make_ring(chosen != NULL ? chosen : folder))
    return false;
  ring.is_in_folder = chosen == NULL;
  ring.wanted_in = folder;
  attachment->supply_variables(answer);
  return true;
}

void ta_ring_guard_forks(void) {
  pthread_atfork(before_fork, NULL, NULL);
}

bool ta_ring_forget(const char *folder) {
  if (ring.header != NULL)
    munmap((void *)ring.header, ring.bytes);
  ring.header = NULL;
  /* The command may have ended, and taken its folder away, since before_fork looked. */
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
