/* The command line that runs a program under Valgrind. A checked program uses it to start itself
 * again, and `treealloc check --force` to start a host. */
#ifndef TREEALLOC_CHECKER_VALGRIND_LINE_H
#define TREEALLOC_CHECKER_VALGRIND_LINE_H

#include "checker/protocol.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { TA_VALGRIND_WORDS = 16 };

struct ta_valgrind_line {
  const char *words[TA_VALGRIND_WORDS]; /* up to the program's name, and then NULL */
  char log_flag[2 * PATH_MAX + 32], pipes_flag[PATH_MAX + 32];
};

/* `folder` is that of `treealloc check`, and shorter than PATH_MAX. With `for_gdb`, Valgrind waits
 * for gdb at each error. */
static inline void ta_valgrind_line_make(struct ta_valgrind_line *line, const char *valgrind,
                                         const char *folder, bool for_gdb) {
  char *end = stpcpy(line->log_flag, "--log-file=");
  for (const char *next = folder; *next != '\0'; *end++ = *next++)
    if (*next == '%')
      *end++ = '%';
  stpcpy(end, "/" TA_LOG_FILE ".%p");
  snprintf(line->pipes_flag, sizeof line->pipes_flag, "--vgdb-prefix=%s/" TA_VGDB_FILE, folder);
  const char *const words[TA_VALGRIND_WORDS] = {
      valgrind,
      "-q",
      "--leak-check=no",
      "--error-limit=no",
      "--num-callers=24",
      /* This makes Valgrind start faster. Our reports get inlined functions from addr2line. */
      "--read-inline-info=no",
      /* Valgrind runs one thread at a time. Without this, a domain that spins while it waits for
       * the others would keep them from running. */
      "--fair-sched=yes",
      /* The runtime's handler for SIGSEGV needs every register as it was at the access. */
      "--px-default=allregs-at-mem-access",
      /* In a loop that Valgrind has unrolled, an access may be given the place of the jump. */
      "--vex-iropt-unroll-thresh=0",
      ("--error-markers=" TA_ERROR_BEGIN "," TA_ERROR_END),
      line->log_flag,
      line->pipes_flag,
      for_gdb ? "--vgdb=yes" : "--vgdb=no",
      for_gdb ? "--vgdb-error=1" : "--",
      for_gdb ? "--" : NULL,
  };
  memcpy(line->words, words, sizeof words);
}

#endif
