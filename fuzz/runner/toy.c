/* A harness for testing the runner. TOY says what it does on any input but "seed": crash, hang or
 * finding. TOY_SEED_CRASHES makes it crash on that one too. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t bytes);

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t bytes) {
  const char *fault = getenv("TOY");
  if (bytes == strlen("seed") && memcmp(input, "seed", bytes) == 0) {
    if (getenv("TOY_SEED_CRASHES") != NULL)
      abort();
    return 0;
  }
  /* AFL++'s driver starts with a short input of its own. */
  if (fault == NULL || bytes <= strlen("seed"))
    return 0;
  if (strcmp(fault, "hang") == 0)
    pause();
  if (strcmp(fault, "finding") == 0)
    _exit(99);
  abort();
}
