#include "command/time/process.h"

#include "timer/system.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

/* When the array is full, every second point is dropped, and later points are taken further apart.
 */
static void add_point(struct ta_process *process, uint64_t at, const struct ta_record_head *head) {
  struct ta_point *const points = process->points;
  if (process->point_count == TA_POINTS) {
    process->point_count /= 2;
    for (size_t i = 1; i < process->point_count; i++)
      points[i] = points[2 * i];
    process->point_gap_ns = ta_excess(at, points[0].at) / process->point_count;
  }
  points[process->point_count++] =
      (struct ta_point){at,
                        head->heap_bytes,
                        head->live_bytes,
                        head->rss_bytes,
                        head->gc_ns,
                        ta_excess(head->anonymous_bytes, head->peak_heap_bytes)};
}

/* In a new PID namespace that has not mounted its own /proc, that still lists the outer pids. */
static bool proc_has_our_pids(void) {
  char self[32] = "";
  return readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid();
}

/* Updates the CPU time and the RSS in `head` from the kernel. A pid from another namespace would
 * name some other process here, so such a process keeps the figures that it wrote itself. */
static void ask_linux(struct ta_record_head *head) {
  static uint64_t own_namespace;
  if (own_namespace == 0)
    own_namespace = ta_pid_namespace();
  clockid_t clock = 0;
  if (head->pid_namespace != own_namespace || head->pid - 1 >= INT32_MAX ||
      clock_getcpuclockid((pid_t)head->pid, &clock) != 0)
    return;
  ta_raise_to(&head->cpu_ns, ta_excess(ta_clock_ns(clock), head->cpu_before_ns));
  char path[64];
  snprintf(path, sizeof path, "/proc/%" PRIu64 "/status", head->pid);
  if (proc_has_our_pids())
    ta_read_rss(head, path);
}

enum ta_process_state ta_process_observe(struct ta_process *process, int file) {
  struct ta_record_head head;
  /* Until the magic is there, the process may not have taken its lock. */
  if (pread(file, &head, sizeof head, 0) != sizeof head || head.magic != TA_RECORD_MAGIC)
    return TA_UNREADABLE;
  const uint64_t at = ta_clock_ns(CLOCK_MONOTONIC);
  ask_linux(&head);
  /* Test the lock only after asking Linux. If it is still held, the pid was still this program's
   * when we asked, and had been neither reused nor given to another program by exec. */
  if (flock(file, LOCK_EX | LOCK_NB) == 0)
    return TA_ENDED;
  if (head.exit_at != 0)
    return TA_RUNNING;
  process->seen_at = at;
  ta_raise_to(&head.cpu_ns, process->seen.cpu_ns);
  ta_raise_to(&head.peak_rss_bytes, process->seen.peak_rss_bytes);
  process->seen = head;
  if (process->point_count == 0 ||
      at - process->points[process->point_count - 1].at >= process->point_gap_ns)
    add_point(process, at, &head);
  return TA_RUNNING;
}

uint64_t ta_domain_gc_ns(const uint64_t counts[TA_COUNTS]) {
  uint64_t ns = 0;
  for (enum ta_phase phase = 0; phase < TA_PHASES; phase++)
    ns += counts[phase];
  return ns;
}

#define TERMINATE(text) ((text)[sizeof(text) - 1] = '\0')

static void terminate_names(struct ta_site *site) {
  TERMINATE(site->function);
  TERMINATE(site->file);
  TERMINATE(site->client_name);
}

static void make_safe(struct ta_record *record) {
  TERMINATE(record->release);
  for (size_t i = 0; i < TA_CODE_FILES; i++)
    TERMINATE(record->code_files[i].path);
  for (size_t i = 0; i < TA_SITES; i++)
    terminate_names(&record->sites[i]);
  for (enum ta_cause cause = 0; cause < TA_CAUSES; cause++)
    for (size_t i = 0; i < TA_CULPRITS; i++)
      terminate_names(&record->culprits[cause][i].site);
  for (size_t i = 0; i < TA_HOLDERS; i++) {
    terminate_names(&record->holders[i].site);
    terminate_names(&record->holders[i].c_site);
  }
  record->progress.count = ta_least(record->progress.count, TA_STAGES);
  record->markings.count = ta_least(record->markings.count, TA_STAGES);
}

/* If the process was killed in the middle of a collection, that was never tallied. Counts it now,
 * as far as we saw it last, so that it is not taken for the program's own time. */
static void finish_work_in_progress(struct ta_record *record, const struct ta_process *process) {
  struct ta_domain *const domain = &record->domains[0];
  if (record->busy_at == 0 || record->busy_phase >= TA_PHASES)
    return;
  const uint64_t ns = ta_excess(process->seen_at, record->busy_at);
  domain->counts[record->busy_phase] +=
      ta_least(ns, ta_excess(process->seen.cpu_ns, record->head.cpu_ns));
  ta_raise_to(&domain->max_pause_ns, ns);
}

bool ta_process_read(struct ta_process *process, int file, struct ta_record *record) {
  struct ta_record_head *const head = &record->head;
  if (pread(file, record, sizeof *record, 0) != sizeof *record || head->magic != TA_RECORD_MAGIC)
    return false;
  make_safe(record);
  if (head->exit_at == 0) {
    finish_work_in_progress(record, process);
    head->rss_bytes = process->seen.rss_bytes;
    head->anonymous_bytes = process->seen.anonymous_bytes;
  }
  ta_raise_to(&head->cpu_ns, process->seen.cpu_ns);
  ta_raise_to(&head->peak_rss_bytes, process->seen.peak_rss_bytes);
  ta_raise_to(&process->seen_at, head->start_at);
  ta_raise_to(&process->seen_at, head->exit_at);
  head->gc_ns = 0;
  for (size_t i = 0; i < TA_DOMAINS; i++) {
    head->gc_ns += ta_domain_gc_ns(record->domains[i].counts);
    ta_raise_to(&process->seen_at, record->domains[i].last_at);
  }
  ta_raise_to(&head->cpu_ns, head->gc_ns);
  add_point(process, process->seen_at, head);
  return true;
}
