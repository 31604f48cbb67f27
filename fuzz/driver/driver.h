/* What the harnesses that run in one process share: their entry point and their output. AFL++'s
 * driver, which has the persistent loop, calls the entry point, and so does replay.c. */
#ifndef TREEALLOC_FUZZ_DRIVER_DRIVER_H
#define TREEALLOC_FUZZ_DRIVER_DRIVER_H

#include "fuzz/model/fail.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each harness defines this. It runs one input from start-up to shutdown, and aborts on a fault. */
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t bytes);

/* Whether to print each step before it is taken. */
extern bool harness_prints_steps;

/* Prints a line of the steps. */
__attribute__((format(printf, 1, 2))) void harness_say(const char *format, ...);

#endif
