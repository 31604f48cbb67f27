#include <caml/alloc.h>
#include <caml/custom.h>
#include <caml/misc.h>
#include <caml/mlvalues.h>

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static caml_timing_hook previous[4];
static long minor_calls;

#define HOOK(index, action)                                                                        \
  static void hook_##index(void) {                                                                 \
    action;                                                                                        \
    if (previous[index] != NULL)                                                                   \
      previous[index]();                                                                           \
  }
HOOK(0, minor_calls++)
HOOK(1, )
HOOK(2, )
HOOK(3, )

value take_hooks(value chains) {
  if (Bool_val(chains)) {
    previous[0] = caml_minor_gc_begin_hook;
    previous[1] = caml_minor_gc_end_hook;
    previous[2] = caml_major_slice_begin_hook;
    previous[3] = caml_major_slice_end_hook;
  }
  caml_minor_gc_begin_hook = hook_0;
  caml_minor_gc_end_hook = hook_1;
  caml_major_slice_begin_hook = hook_2;
  caml_major_slice_end_hook = hook_3;
  return Val_unit;
}

value hook_calls(value unit) {
  (void)unit;
  return Val_long(minor_calls);
}

/* Whether it slept to the end: no flag of a signal handler restarts this call. */
value nap(value microseconds) {
  const struct timespec time = {0, 1000 * Long_val(microseconds)};
  return Val_bool(nanosleep(&time, NULL) == 0);
}

/* A fork of which the runtime knows nothing. */
value fork_from_c(value unit) {
  (void)unit;
  return Val_long(fork());
}

value alloc_costly(value unit) {
  (void)unit;
  static struct custom_operations operations = {.identifier = "costly"};
  return caml_alloc_custom(&operations, 8, 1, 100);
}

/* A wild write over the timer's record. Seed 0 spares nothing; others spare its first word, and
 * write random bytes, ones or small numbers into some or all of the rest. */
value scribble(value seed) {
  FILE *const maps = fopen("/proc/self/maps", "r");
  uint64_t state = (uint64_t)Long_val(seed);
  const uint64_t style = state % 3, stride = state % 4 == 0 ? 1 : 1 + state % 7;
  for (char line[4096]; maps != NULL && fgets(line, sizeof line, maps) != NULL;) {
    if (strstr(line, "/record.") == NULL)
      continue;
    char *dash = NULL;
    uint64_t *const start = (uint64_t *)strtoull(line, &dash, 16);
    const uint64_t *const end = (uint64_t *)strtoull(dash + 1, NULL, 16);
    for (uint64_t *word = start + (state != 0); word < end; word += stride) {
      state = state * 6364136223846793005 + 1;
      *word = style == 0 ? state : style == 1 ? UINT64_MAX : state >> 60;
    }
    fclose(maps);
    return Val_unit;
  }
  abort();
}
