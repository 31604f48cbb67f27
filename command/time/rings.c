#include "command/time/rings.h"

#include "command/base/memory.h"
#include "command/base/text.h"
#include "timer/system.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static struct ring {
  struct ring *next;
  pid_t pid;
  bool is_foreign; /* the pid is from another namespace, so we cannot ask whether it is gone */
  char *path;
} * rings;

void ta_rings_note(const struct ta_record *record) {
  const char *const folder = getenv("OCAML_RUNTIME_EVENTS_DIR");
  if (folder == NULL || !record->has_own_ring || record->head.pid - 1 >= INT32_MAX)
    return;
  const pid_t pid = (pid_t)record->head.pid;
  struct ring *const ring = ta_allocate(1, sizeof *ring);
  *ring = (struct ring){rings, pid, record->head.pid_namespace != ta_pid_namespace(),
                        ta_format("%s/%d.events", folder, pid)};
  rings = ring;
}

void ta_rings_remove(bool all) {
  for (struct ring **link = &rings, *ring; (ring = *link) != NULL;) {
    if (!all && (ring->is_foreign || kill(ring->pid, 0) == 0)) {
      link = &ring->next;
      continue;
    }
    unlink(ring->path);
    *link = ring->next;
    free(ring->path);
    free(ring);
  }
}
