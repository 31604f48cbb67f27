/* What main.c shares with the stubs behind host.ml and custom.ml. */
#ifndef TREEALLOC_FUZZ_PROGRAM_HOST_H
#define TREEALLOC_FUZZ_PROGRAM_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Four bytes of settings and 255 steps. The rest of an input is ignored. */
enum { HOST_MOST_INPUT_BYTES = 1024 };

extern struct host {
  uint8_t input[HOST_MOST_INPUT_BYTES];
  size_t input_bytes;
  bool shows_steps;
} host;

_Noreturn void host_fault(const char *message);

#endif
