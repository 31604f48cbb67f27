/* Tells the standard library's functions from the program's own, which are the ones to name. */
#ifndef TREEALLOC_TIMER_HEAP_STANDARD_H
#define TREEALLOC_TIMER_HEAP_STANDARD_H

#include <stdbool.h>
#include <string.h>

static inline bool ta_is_standard_function(const char *name) {
  static const char *const prefixes[] = {"Stdlib.", "Stdlib__", "Camlinternal", "Thread.", "Unix."};
  for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
    if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
      return true;
  return false;
}

#endif
