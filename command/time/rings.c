#include "command/time/rings.h"

#include "command/base/memory.h"
#include "command/base/text.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static struct ring {
  struct ring *next;
  pid_t pid;
  char *path;
} * rings;

void ta_rings_note(const char *folder, const struct ta_record *record) {
  if (!record->has_own_ring || record->head.pid - 1 >= INT32_MAX)
    return;
  const char *const chosen = getenv("OCAML_RUNTIME_EVENTS_DIR");
  const pid_t pid = (pid_t)record->head.pid;
  struct ring *const ring = ta_allocate(1, sizeof *ring);
  *ring = (struct ring){rings, pid, ta_format("%s/%d.events", chosen ? chosen : folder, pid)};
  rings = ring;
}

void ta_rings_remove(bool all) {
  for (struct ring **link = &rings, *ring; (ring = *link) != NULL;) {
    if (!all && kill(ring->pid, 0) == 0) {
      link = &ring->next;
      continue;
    }
    unlink(ring->path);
    *link = ring->next;
    free(ring->path);
    free(ring);
  }
}
