/* Valgrind's errors, read back from the log that `treealloc check` has it write. Valgrind offers a
 * program no other way to learn what an error was. */
#ifndef TREEALLOC_CHECKER_MEMCHECK_LOG_H
#define TREEALLOC_CHECKER_MEMCHECK_LOG_H

#include "checker/memcheck.h"
#include "checker/stacks.h"

#include <stdbool.h>

struct ta_memcheck_error {
  char what[160]; /* the first line */
  unsigned rest_frames;
  char rest[1800];     /* the lines that follow the stack of the access */
  const void *address; /* NULL if the error names none */
  struct ta_trace trace;
};

/* Call it once, after ta_memcheck_start. */
void ta_memcheck_log_start(void);

/* The part of ta_memcheck_has_news that asks Valgrind. */
bool ta_memcheck_count_has_changed(void);

/* Whether there may be an error that has not been taken. Cheap, and for any thread. */
static inline bool ta_memcheck_has_news(void) {
  return ta_memcheck_mode == TA_MEMCHECK_LOGS && ta_memcheck_count_has_changed();
}

/* Reads the next error that has not been taken, and returns whether there was one. An error that
 * Valgrind counted but could not log, as on a full disk, is given too, with no address or stack.
 * Only one thread may call it at a time. */
bool ta_memcheck_next_error(struct ta_memcheck_error *error);

/* Whether this thread's latest call of ta_memcheck_next_error gave an error. */
bool ta_memcheck_is_explaining(void);

#endif
