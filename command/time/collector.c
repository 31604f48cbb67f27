#include "command/time/collector.h"

#include "command/base/failure.h"
#include "command/base/memory.h"
#include "command/time/rings.h"
#include "timer/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* The thread looks at the folder every 2 ms at first, so that a short run has a chart. The gap
 * grows by 1/64 of the run's age, up to 50 ms. */
enum { FIRST_GAP_NS = 2000000, LAST_GAP_NS = 50000000, LOOKS_PER_DOUBLING = 64 };

struct followed {
  struct followed *next;
  char name[NAME_MAX + 1];
  struct ta_process process;
};

static struct {
  DIR *folder;
  struct ta_summary *summary;
  struct followed *followed;
  pthread_t thread;
  int stop; /* an eventfd, which becomes readable when the thread must end */
} collector;

static struct followed **follow(const char *name) {
  struct followed **link = &collector.followed;
  while (*link != NULL && strcmp((*link)->name, name) != 0)
    link = &(*link)->next;
  if (*link == NULL) {
    *link = ta_allocate(1, sizeof **link);
    snprintf((*link)->name, sizeof(*link)->name, "%s", name);
  }
  return link;
}

static void visit(const char *name, bool is_last) {
  static struct ta_record record;
  const int folder = dirfd(collector.folder);
  const int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
  if (file < 0)
    return;
  struct followed **const link = follow(name), *const followed = *link;
  const enum ta_process_state state = ta_process_observe(&followed->process, file);
  if (state == TA_ENDED || is_last) {
    if (ta_process_read(&followed->process, file, &record)) {
      ta_summary_add(collector.summary, &followed->process, &record, state == TA_RUNNING);
      ta_rings_note(&record);
    } else {
      collector.summary->notes.unreadable++;
    }
    unlinkat(folder, name, 0);
    *link = followed->next;
    free(followed);
  }
  close(file);
}

static void look(bool is_last) {
  rewinddir(collector.folder);
  for (const struct dirent *entry; (entry = readdir(collector.folder)) != NULL;)
    if (strncmp(entry->d_name, TA_RECORD_PREFIX, strlen(TA_RECORD_PREFIX)) == 0)
      visit(entry->d_name, is_last);
    else if (strncmp(entry->d_name, TA_UNRECORDED_PREFIX, strlen(TA_UNRECORDED_PREFIX)) == 0)
      collector.summary->notes.record_error =
          (int)strtol(entry->d_name + strlen(TA_UNRECORDED_PREFIX), NULL, 10);
  ta_rings_remove(is_last);
}

static void *keep_looking(void *unused) {
  for (;;) {
    const uint64_t now = ta_clock_ns(CLOCK_MONOTONIC);
    const uint64_t gap_ns = FIRST_GAP_NS + (now - collector.summary->start_at) / LOOKS_PER_DOUBLING;
    const struct timespec gap = {0, (long)ta_least(gap_ns, LAST_GAP_NS)};
    if (ppoll(&(struct pollfd){.fd = collector.stop, .events = POLLIN}, 1, &gap, NULL) > 0)
      return unused;
    look(false);
  }
}

void ta_collector_start(const char *folder, struct ta_summary *summary) {
  collector.summary = summary;
  if ((collector.folder = opendir(folder)) == NULL)
    ta_fail(TA_EXIT_FAILURE, "cannot read '%s': %s", folder, strerror(errno));
  if ((collector.stop = eventfd(0, EFD_CLOEXEC)) < 0)
    ta_fail(TA_EXIT_FAILURE, "cannot start a thread: %s", strerror(errno));
  /* Signals are for the main thread, which passes them on. */
  sigset_t all, inherited;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &inherited);
  const int error = pthread_create(&collector.thread, NULL, keep_looking, NULL);
  pthread_sigmask(SIG_SETMASK, &inherited, NULL);
  if (error != 0)
    ta_fail(TA_EXIT_FAILURE, "cannot start a thread: %s", strerror(error));
}

void ta_collector_stop(void) {
  eventfd_write(collector.stop, 1);
  pthread_join(collector.thread, NULL);
  close(collector.stop);
  look(true);
  closedir(collector.folder);
  while (collector.followed != NULL) {
    struct followed *const vanished = collector.followed;
    collector.followed = vanished->next;
    collector.summary->notes.unreadable++;
    free(vanished);
  }
}
