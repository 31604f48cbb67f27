/* Sends the calls that the program and its libraries make to some functions of libc to ours
 * instead.
 *
 * An ELF object calls another's function through a slot that the dynamic linker has filled, and
 * this module rewrites those slots. No code is changed. Calls within libc, and those of the timer
 * itself, go on as before. */
#ifndef TREEALLOC_TIMER_IMPORTS_H
#define TREEALLOC_TIMER_IMPORTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ta_import {
  const char *name;
  uintptr_t original, replacement;
};

/* Redirects these functions in each object that has been loaded since the last call. It does
 * nothing unless the objects are at rest (timer/objects.h), and leaves alone one that is bound to
 * other functions of these names. It never does anything if the executable has one of the functions
 * itself, or stands in for it, as one that is not position-independent can. */
void ta_imports_redirect(const struct ta_import *imports, size_t count);

#endif
