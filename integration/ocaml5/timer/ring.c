#include "integration/ocaml5/timer/ring.h"

#include "integration/ocaml5/timer/internals.h"
#include "integration/ocaml5/timer/ring_file.h"
#include "timer/clock.h"
#include "timer/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RING_VERSION = 1 };

static const char start_variable[] = "OCAML_RUNTIME_EVENTS_START";
static const char folder_variable[] = "OCAML_RUNTIME_EVENTS_DIR";

static struct {
  struct ta_ring_view view;
  /* The start of the view, once the runtime has filled it in and its format has been checked. */
  const struct runtime_events_metadata_header *_Atomic header;
  bool is_requested; /* by the timer; otherwise any ring is the user's or the program's */
} ring;

/* Whether the fork that this thread is making has a file ready for the child's ring. */
TA_PER_THREAD bool child_gets_ring;

/* What the runtime is told when it looks these variables up. They are not in the environment. */
static const char *answer(const char *variable) {
  if (strcmp(variable, start_variable) == 0)
    return "1";
  return strcmp(variable, folder_variable) == 0 ? ta_ring_file_folder() : NULL;
}

static bool has_ring(void) {
  char *const path = caml_runtime_events_current_location();
  const bool exists = path != NULL;
  ta_free_ring_location(path);
  return exists;
}

/* The runtime gives a child a ring if its parent has one, and aborts if it cannot. The only way to
 * spare the child is then for the parent to give up its own ring. Unix.fork works only with a
 * single domain, so any other fork is from C, and the runtime takes no part in it. */
static void before_fork(void) {
  child_gets_ring = false;
  if (Caml_state_opt == NULL || !caml_domain_alone() || !has_ring())
    return;
  const int saved_errno = errno;
  child_gets_ring = ta_ring_file_prepare_fork();
  if (!child_gets_ring) {
    caml_runtime_events_destroy();
    ta_recorder_note_gap(TA_GAP_EVENTS);
  }
  errno = saved_errno;
}

static void after_fork(void) {
  const int saved_errno = errno;
  ta_ring_file_after_fork();
  errno = saved_errno;
}

bool ta_ring_request(const struct ta_attachment *attachment) {
  const char *const chosen_folder = getenv(folder_variable);
  if (getenv(start_variable) != NULL)
    return false;
  ring.view = ta_ring_file_create(chosen_folder);
  if (ring.view.start == NULL)
    return false;
  ring.is_requested = true;
  attachment->supply_variables(answer);
  pthread_atfork(before_fork, after_fork, NULL);
  return chosen_folder != NULL;
}

void ta_ring_forget(void) {
  if (ring.view.start != NULL)
    munmap((void *)ring.view.start, ring.view.bytes);
  ring.header = NULL;
  ring.view = child_gets_ring ? ta_ring_file_for_child() : (struct ta_ring_view){0};
  if (ring.is_requested)
    ta_ring_file_leave_parent(ring.view.start != NULL);
}

bool ta_ring_is_paused(void) {
  return !caml_runtime_events_are_active() && has_ring();
}

static bool is_known(const struct runtime_events_metadata_header *header, size_t bytes) {
  return bytes >= sizeof *header && header->version == RING_VERSION &&
         header->ring_header_size_bytes == sizeof(struct runtime_events_buffer_header) &&
         header->ring_size_bytes == header->ring_size_elements * sizeof(uint64_t) &&
         header->data_offset + header->max_domains * header->ring_size_bytes <= bytes;
}

/* Maps a ring that the runtime has made without our asking. */
static void map_users_ring(void) {
  char *const path = caml_runtime_events_current_location();
  const int file = path == NULL ? -1 : open(path, O_RDONLY | O_CLOEXEC);
  ta_free_ring_location(path);
  if (file < 0)
    return;
  const size_t bytes = (size_t)lseek(file, 0, SEEK_END);
  const void *const memory = mmap(NULL, bytes, PROT_READ, MAP_SHARED, file, 0);
  close(file);
  if (memory != MAP_FAILED)
    ring.view = (struct ta_ring_view){memory, bytes};
}

static void find_header(void) {
  const int saved_errno = errno;
  ta_recorder_lock();
  if (ring.view.start == NULL && !ring.is_requested)
    map_users_ring();
  if (ring.view.start != NULL && is_known(ring.view.start, ring.view.bytes))
    ring.header = ring.view.start;
  ta_recorder_unlock();
  errno = saved_errno;
}

bool ta_ring_read(unsigned domain, uint64_t *cursor, struct ta_ring_reading *reading) {
  if (ring.header == NULL && (ta_record->gaps & TA_GAP_EVENTS) == 0)
    find_header();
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
