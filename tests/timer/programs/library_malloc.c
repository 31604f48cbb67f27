/* A malloc for library_client.c alone. libc's free aborts if it is given the one block. */
#include <stddef.h>

void *malloc(size_t bytes);
void free(void *block);

static _Alignas(16) char arena[64];

void *malloc(size_t bytes) {
  (void)bytes;
  return arena + 32;
}

void free(void *block) {
  if (block != arena + 32)
    __builtin_trap();
}
