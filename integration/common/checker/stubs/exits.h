/* Finds C code that leaves OCaml frames behind it, by longjmp or by a C++ exception. The runtime
 * then still believes that those frames exist.
 *
 * A C++ exception is seen as it tries to leave a stub: exits.c defines the personality routine of
 * integration/common/arch/thunks.h. If the finding does not end the program, the exception goes on
 * as it would without the checker. A longjmp is seen afterwards, by a callback that never returned.
 */
#ifndef TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_EXITS_H
#define TREEALLOC_INTEGRATION_COMMON_CHECKER_STUBS_EXITS_H

#include <stddef.h>
#include <stdint.h>

/* This lies in the frame of a callback while it runs. A callback always returns to callbacks.c,
 * even with an OCaml exception. So if the mark is below the live frames, or others have written
 * over it, something has jumped past it. */
struct ta_callback_mark {
  const struct ta_callback_mark *self, *outer;
};

/* The mark of this thread's innermost callback that has not returned, or NULL. */
extern _Thread_local const struct ta_callback_mark *ta_open_callback;

void ta_exits_report_jump(void);

/* `frame` is the low end of the live frames, or NULL if that is not known. */
static inline void ta_exits_check(const void *frame) {
  const struct ta_callback_mark *mark = ta_open_callback;
  if (mark != NULL && ((const void *)mark < frame || mark->self != mark))
    ta_exits_report_jump();
}

#endif
