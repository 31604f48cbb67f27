/* The life of this process's record: from attaching, over fork, to exit. */
#ifndef TREEALLOC_INTEGRATION_TIMER_RECORDER_H
#define TREEALLOC_INTEGRATION_TIMER_RECORDER_H

#include "integration/preload/module.h"
#include "integration/timer/record.h"

/* "4.14", once a runtime's headers are included. */
#define TA_TEXT(number) #number
#define TA_RELEASE_TEXT(major, minor) TA_TEXT(major) "." TA_TEXT(minor)
#define TA_RELEASE TA_RELEASE_TEXT(OCAML_VERSION_MAJOR, OCAML_VERSION_MINOR)

/* What the recorder needs from a runtime family. */
struct ta_family {
  const char *release;
  bool is_native, has_own_ring;
  unsigned gaps;
  void (*on_fork)(void); /* in the child, which has no record yet */
  void (*on_exit)(void); /* the last chance to bring the record up to date */
};

/* Always points to a record: a private one, if the file could not be made. */
extern struct ta_record *ta_record;

/* Returns NULL, or the reason why there can be no record. `family` must last. */
const char *ta_recorder_start(const struct ta_attachment *attachment,
                              const struct ta_family *family);

/* A forked child gets its file only now, so that fork and exec alone make none. Each hook calls
 * this first. Keeps errno. */
void ta_recorder_wake(void);

static inline void ta_recorder_note_gap(enum ta_gap gap) {
  __atomic_fetch_or(&ta_record->gaps, gap, __ATOMIC_RELAXED);
}

/* Guards the events and the sites, which domains share. Hold it only briefly. */
void ta_recorder_lock(void);
void ta_recorder_unlock(void);

/* Names the program after its bytecode file, which is relative to where the process started. */
void ta_recorder_name_bytecode(const char *path);

/* Keeps the settings in effect, and the heap's size. */
void ta_recorder_publish(const struct ta_settings *settings, uint64_t heap_words);
void ta_recorder_publish_live(uint64_t live_words);

/* Fills in a file of code, or leaves it empty if the path does not fit. */
void ta_code_file_set(struct ta_code_file *file, const char *path);

#endif
