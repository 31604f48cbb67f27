/* Runs a harness on files, without AFL++. */
#include "fuzz/driver/driver.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MOST_BYTES = 4096 }; /* more than a harness reads */

static bool replay(const char *path) {
  uint8_t input[MOST_BYTES];
  FILE *file = fopen(path, "rb");
  const size_t bytes = file == NULL ? 0 : fread(input, 1, sizeof input, file);
  const bool readable = file != NULL && !ferror(file);
  if (!readable)
    fprintf(stderr, "cannot read '%s': %s\n", path, strerror(errno));
  if (file != NULL)
    fclose(file);
  if (readable) {
    harness_say("# %s", path);
    LLVMFuzzerTestOneInput(input, bytes);
  }
  return readable;
}

int main(int count, char **arguments) {
  harness_prints_steps = count > 1 && strcmp(arguments[1], "--steps") == 0;
  const int first = harness_prints_steps ? 2 : 1;
  if (first >= count) {
    fprintf(stderr, "usage: %s [--steps] FILE...\n", arguments[0]);
    return 2;
  }
  for (int i = first; i < count; i++)
    if (!replay(arguments[i]))
      return 2;
  return 0;
}
