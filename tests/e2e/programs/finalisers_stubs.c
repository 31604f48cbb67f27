/* Custom blocks whose finaliser counts its runs and checks that its block is still intact. */
#define CAML_NAME_SPACE
#include <caml/custom.h>
#include <caml/mlvalues.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

value finalisers_create(value id);
value finalisers_runs(value id);

enum { BLOCKS = 6000, LARGE_EVERY = 97, LARGE_WORDS = 300, SMALL_SIZES = 23 };

static int runs[BLOCKS];

/* Every word of a block's payload holds its id. */
static size_t payload_words(size_t id) {
  return id % LARGE_EVERY == 0 ? LARGE_WORDS : 1 + id % SMALL_SIZES;
}

static void finalise(value block) {
  const size_t *payload = Data_custom_val(block);
  const size_t id = payload[0];
  if (id >= BLOCKS) {
    abort();
  }
  for (size_t i = 0; i < payload_words(id); i++) {
    if (payload[i] != id) {
      abort();
    }
  }
  runs[id]++;
}

static struct custom_operations operations = {.identifier = "counted", .finalize = finalise};

value finalisers_create(value id) {
  const size_t number = Unsigned_long_val(id);
  const size_t words = payload_words(number);
  const value block = caml_alloc_custom(&operations, words * sizeof(size_t), 0, 1);
  size_t *payload = Data_custom_val(block);
  for (size_t i = 0; i < words; i++) {
    payload[i] = number;
  }
  return block;
}

value finalisers_runs(value id) {
  return Val_int(runs[Long_val(id)]);
}

/* A destructor, so that it sees the finalisers that caml_shutdown runs. */
__attribute__((destructor)) static void print_tally(void) {
  int never = 0;
  int once = 0;
  for (size_t id = 0; id < BLOCKS; id++) {
    never += runs[id] == 0;
    once += runs[id] == 1;
  }
  printf("finalised: never=%d once=%d more=%d\n", never, once, BLOCKS - never - once);
}
