/* A library for loaders.ml, which calls whichever malloc and free it is bound to. */
#include <stdlib.h>

void *take(size_t bytes);
void give_back(void *block);

void *take(size_t bytes) {
  void *volatile const block = malloc(bytes);
  return block;
}

void give_back(void *block) {
  free(block);
}
