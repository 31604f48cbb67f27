#include "checker/finding.h"

#include "checker/debugger.h"
#include "checker/folder.h"
#include "checker/memcheck_log.h"
#include "checker/memory.h"
#include "checker/writeup.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* After this many distinct findings a process ends, even under keep_going. */
enum { MOST_FINDINGS = 1000 };

static bool keep_going;

/* It is never released after a finding that ends the process, so other threads wait for the end. A
 * thread that crashes while it reports takes it again. */
static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

/* The findings of this process. Each one's index is in the name of its file. */
static struct sighting {
  enum ta_fault fault;
  uintptr_t place, stub;
  uint64_t count;
} sightings[MOST_FINDINGS];
static size_t sighting_count;

static void start_in_child(void) {
  mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  sighting_count = 0;
}

/* A build system must not cache a run that had a finding as one that passed. */
static void fail_at_exit(void) {
  if (sighting_count != 0) {
    fflush(NULL);
    _exit(TA_EXIT_FINDING);
  }
}

void ta_report_start(struct ta_report_settings settings) {
  keep_going = settings.keep_going;
  ta_writeup_start(settings);
  if (pthread_atfork(NULL, NULL, start_in_child) != 0 || (keep_going && atexit(fail_at_exit) != 0))
    ta_out_of_memory();
}

/* The file is made first, so that it tells of the finding even if no descriptor is left. */
static int open_file_of(const struct sighting *sighting) {
  char name[32];
  snprintf(name, sizeof name, TA_FINDING_FILE "-%td", sighting - sightings);
  ta_folder_mark(name);
  return ta_folder_open(name, O_WRONLY | O_CREAT);
}

static uintptr_t place_of(const struct ta_finding *finding) {
  return finding->culprit != 0 || finding->trace.count == 0 ? finding->culprit
                                                            : finding->trace.pcs[0];
}

/* Counts the finding, if this process has had it before. */
static bool count_repeat(const struct ta_finding *finding) {
  for (struct sighting *seen = sightings; seen < sightings + sighting_count; seen++) {
    if (seen->fault != finding->fault || seen->place != place_of(finding))
      continue;
    const int file = open_file_of(seen);
    seen->count++;
    if (file >= 0) {
      if (lseek(file, 0, SEEK_END) > 0 && lseek(file, 0, SEEK_SET) == 0)
        ta_writeup_recount(file, seen->count);
      close(file);
    }
    return true;
  }
  return false;
}

/* Whether this is damage that was noticed as a stub returned, where an earlier finding has given
 * the line in that stub that does it. */
static bool is_effect(const struct ta_finding *finding) {
  if (finding->stub == 0 || finding->culprit != finding->stub)
    return false;
  for (const struct sighting *seen = sightings; seen < sightings + sighting_count; seen++)
    if (seen->fault == finding->fault && seen->stub == finding->stub)
      return true;
  return false;
}

/* Gives the finding to `treealloc check`, or else prints it. */
static void deliver(const struct ta_finding *finding) {
  struct sighting *const sighting = &sightings[sighting_count++];
  *sighting = (struct sighting){finding->fault, place_of(finding), finding->stub, 1};
  const int file = open_file_of(sighting);
  if (file < 0 || !ta_writeup_save(finding, file))
    ta_writeup_print(finding);
  if (file >= 0)
    close(file);
  /* Valgrind has stopped in gdb for its own errors, as they happened. */
  if (!ta_memcheck_is_explaining())
    ta_debugger_stop();
}

void ta_report_failure(void) {
  static const char message[] = "treealloc: lost-report: the process crashed while it reported\n";
  /* An empty file stands for a finding. If the report had been begun, it has its own. */
  ta_folder_mark(TA_FINDING_FILE "-0");
  (void)!write(STDERR_FILENO, message, sizeof message - 1);
  _exit(TA_EXIT_FINDING);
}

bool ta_report_again(const struct ta_finding *finding) {
  if (!keep_going)
    return false;
  pthread_mutex_lock(&mutex);
  const bool repeated = count_repeat(finding) || is_effect(finding);
  pthread_mutex_unlock(&mutex);
  return repeated;
}

void ta_report(const struct ta_finding *finding, bool survivable) {
  sigset_t signals, before;
  sigfillset(&signals);
  sigdelset(&signals, SIGSEGV);
  pthread_sigmask(SIG_SETMASK, &signals, &before);
  pthread_mutex_lock(&mutex);
  if (!count_repeat(finding) && sighting_count < MOST_FINDINGS)
    deliver(finding);
  if (!survivable || !keep_going || sighting_count == MOST_FINDINGS)
    _exit(TA_EXIT_FINDING);
  pthread_mutex_unlock(&mutex);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}
