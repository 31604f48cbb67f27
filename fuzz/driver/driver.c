#include "fuzz/driver/driver.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool harness_prints_steps;

/* Each input allocates and frees much. With ASan's default quarantine, freed memory is not reused
 * for a long time, so every allocation would cost fresh page faults. */
__attribute__((visibility("default"))) const char *__asan_default_options(void) {
  return "quarantine_size_mb=1";
}

void harness_say(const char *format, ...) {
  if (!harness_prints_steps)
    return;
  va_list arguments;
  va_start(arguments, format);
  vprintf(format, arguments);
  va_end(arguments);
  putchar('\n');
  fflush(stdout);
}

void model_fail(const char *format, ...) {
  fputs("FAULT: ", stderr);
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  abort();
}
