/* The primitives of custom.ml. */
#include "fuzz/program/host.h"

#include <caml/custom.h>
#include <caml/intext.h>
#include <caml/mlvalues.h>

#include <stdatomic.h>

/* Above the number of blocks that Shadow lets a program make. */
enum { MOST_BLOCKS = 1 << 16 };

struct payload {
  uint32_t serial; /* identifies the block; an unmarshalled copy gets a new one */
  uint16_t seed;
  uint16_t pattern_words;
  uint64_t pattern[];
};

/* Each domain finalises the blocks of its own heap. */
static atomic_bool finalised[MOST_BLOCKS];
static _Atomic uint32_t created, alive;

static size_t payload_bytes(size_t pattern_words) {
  return sizeof(struct payload) + pattern_words * sizeof(uint64_t);
}

static uint64_t pattern_word(uint16_t seed, size_t index) {
  return (seed + index) * UINT64_C(0x9e3779b97f4a7c15);
}

static void fill(struct payload *payload, uint16_t seed, uint16_t pattern_words) {
  if (created == MOST_BLOCKS)
    host_fault("the harness made too many custom blocks");
  *payload = (struct payload){created++, seed, pattern_words};
  for (size_t i = 0; i < pattern_words; i++)
    payload->pattern[i] = pattern_word(seed, i);
  alive++;
}

static bool has_pattern(value block) {
  const struct payload *payload = Data_custom_val(block);
  if (payload->serial >= created ||
      Bosize_val(block) != sizeof(value) + payload_bytes(payload->pattern_words))
    return false;
  for (size_t i = 0; i < payload->pattern_words; i++)
    if (payload->pattern[i] != pattern_word(payload->seed, i))
      return false;
  return true;
}

static void finalise(value block) {
  const struct payload *payload = Data_custom_val(block);
  if (!has_pattern(block))
    host_fault("a custom block was overwritten before its finaliser ran");
  if (atomic_exchange(&finalised[payload->serial], true))
    host_fault("a custom block was finalised twice");
  alive--;
}

static void serialise(value block, uintnat *bytes_32, uintnat *bytes_64) {
  const struct payload *payload = Data_custom_val(block);
  caml_serialize_int_2(payload->seed);
  caml_serialize_int_2(payload->pattern_words);
  *bytes_32 = *bytes_64 = payload_bytes(payload->pattern_words);
}

static uintnat deserialise(void *payload) {
  const uint16_t seed = (uint16_t)caml_deserialize_uint_2();
  const uint16_t pattern_words = (uint16_t)caml_deserialize_uint_2();
  fill(payload, seed, pattern_words);
  return payload_bytes(pattern_words);
}

static struct custom_operations operations = {.identifier = "treealloc.fuzz",
                                              .finalize = finalise,
                                              .serialize = serialise,
                                              .deserialize = deserialise};

value custom_register(value unit) {
  caml_register_custom_operations(&operations);
  return unit;
}

/* The block claims to hold a varying amount of memory outside the heap, which makes the runtime
 * speed up its collections by varying amounts. */
value custom_create(value seed, value wosize) {
  const uint16_t pattern_words = (uint16_t)(Long_val(wosize) - 2);
  const value block = caml_alloc_custom_mem(&operations, payload_bytes(pattern_words),
                                            (mlsize_t)Long_val(seed) % 16 * 64);
  fill(Data_custom_val(block), (uint16_t)Long_val(seed), pattern_words);
  return block;
}

value custom_is_intact(value block, value seed) {
  const struct payload *payload = Data_custom_val(block);
  return Val_bool(Custom_ops_val(block) == &operations && has_pattern(block) &&
                  payload->seed == (uint16_t)Long_val(seed) && !finalised[payload->serial]);
}

value custom_alive(value unit) {
  (void)unit;
  return Val_long(alive);
}
