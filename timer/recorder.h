/* Owns this process's record. It creates and maps the file as the timer attaches, gives each forked
 * child a record of its own, and completes the record at exit. No failure here harms the program.
 */
#ifndef TREEALLOC_TIMER_RECORDER_H
#define TREEALLOC_TIMER_RECORDER_H

#include "timer/record.h"

/* What the recorder needs to know of the runtime that it watches. */
struct ta_recorded_runtime {
  const char *release; /* such as "4.14" */
  bool is_native;
  bool has_own_ring;     /* as in struct ta_record */
  unsigned gaps;         /* the ta_gap flags that hold from the start */
  void (*on_fork)(void); /* in the child, which has no record yet */
  void (*on_exit)(void); /* the last chance to bring the record up to date */
};

/* Always points to a record: a private one, if the file could not be made. */
extern struct ta_record *ta_record;

/* Opens the record as a new file in `folder`. Returns false if that fails, and then leaves the mark
 * TA_UNRECORDED_PREFIX there, as does a forked child that cannot open its own record. `folder` and
 * `runtime` must last as long as the process. */
bool ta_recorder_start(const char *folder, const struct ta_recorded_runtime *runtime);

/* Opens the record of a forked child, and otherwise does nothing. Each hook calls this first. The
 * child waits for a hook so that one which only calls exec leaves no record. Keeps errno. */
void ta_recorder_wake(void);

/* Tells the command that some figures are unknown, and why. */
static inline void ta_recorder_note_gap(enum ta_gap gap) {
  __atomic_fetch_or(&ta_record->gaps, gap, __ATOMIC_RELAXED);
}

/* Guards the events and the sites, which domains share. Hold it only briefly. */
void ta_recorder_lock(void);
void ta_recorder_unlock(void);

/* Takes that lock, unless it stays held for long. It is for a caller that may itself hold what the
 * lock's owner is waiting for. */
bool ta_recorder_try_lock(void);

/* Whether this thread holds that lock, or is waiting for it. */
bool ta_recorder_is_locked(void);

/* The sum of a count over all domains. */
static inline uint64_t ta_recorder_total(enum ta_count count) {
  uint64_t total = ta_record->domains[0].counts[count];
  for (size_t i = 1; i < ta_record->domain_count && i < TA_DOMAINS; i++)
    total += ta_record->domains[i].counts[count];
  return total;
}

/* Records the bytecode file as the program, in place of the interpreter. A relative `path` counts
 * from the folder in which the process started. */
void ta_recorder_name_bytecode(const char *path);

/* These write the settings in effect, the heap's size and the live data to the record, and raise
 * the peaks. */
void ta_recorder_publish(const struct ta_settings *settings, uint64_t heap_words);
void ta_recorder_publish_live(uint64_t live_words);

/* Stores `path` and its time of modification in `file`. Does nothing if the path does not fit. */
void ta_code_file_set(struct ta_code_file *file, const char *path);

#endif
