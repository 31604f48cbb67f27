#include "command/time/names/marshal.h"

#include "command/base/memory.h"

#include <stdlib.h>

static const uint64_t magic = 0x8495a6be;

struct ta_contents ta_input_take(struct ta_input *input, uint64_t bytes) {
  input->failed |= bytes > input->rest.bytes;
  const struct ta_contents taken = {input->rest.start, input->failed ? 0 : bytes};
  input->rest.start += taken.bytes;
  input->rest.bytes -= taken.bytes;
  return taken;
}

uint64_t ta_input_number(struct ta_input *input, size_t bytes) {
  const struct ta_contents digits = ta_input_take(input, bytes);
  uint64_t number = 0;
  for (size_t i = 0; i < digits.bytes; i++)
    number = number << 8 | (unsigned char)digits.start[i];
  return number;
}

/* All the values that are read go into one array. Each takes at least one byte of input, so the
 * input's size is enough room for that array and for the two lists. */
struct reader {
  struct ta_input input;
  struct ta_value *values;
  uint32_t *objects; /* the values that a later one may share */
  uint32_t *pending; /* the values still to be read; the next is last */
  size_t room, value_count, object_count, pending_count;
};

static struct ta_value block(struct reader *reader, uint64_t size) {
  reader->input.failed |= size > reader->room - reader->value_count;
  if (reader->input.failed || size == 0)
    return (struct ta_value){.kind = TA_OPAQUE};
  const size_t first = reader->value_count;
  reader->value_count += size;
  for (size_t i = size; i-- > 0;)
    reader->pending[reader->pending_count++] = (uint32_t)(first + i);
  return (struct ta_value){TA_BLOCK, (uint32_t)size, .fields = reader->values + first};
}

static struct ta_value string(struct ta_input *input, uint64_t bytes) {
  const struct ta_contents text = ta_input_take(input, bytes);
  return (struct ta_value){TA_STRING, (uint32_t)text.bytes, .string = text.start};
}

static struct ta_value shared(struct reader *reader, uint64_t distance) {
  reader->input.failed |= distance - 1 >= reader->object_count;
  return reader->input.failed ? (struct ta_value){.kind = TA_OPAQUE}
                              : reader->values[reader->objects[reader->object_count - distance]];
}

/* Reads a custom block's identifier, and returns the size of its data. Debug events hold only boxed
 * integers: "_i" is an int32, "_j" an int64, and "_n" a nativeint, whose next byte gives its width.
 */
static uint64_t custom_bytes(struct ta_input *input) {
  const uint64_t name = ta_input_number(input, 3);
  const bool is_native = name == ('_' << 16 | 'n' << 8);
  const bool is_wide = name == ('_' << 16 | 'j' << 8);
  input->failed |= !is_native && !is_wide && name != ('_' << 16 | 'i' << 8);
  return is_wide || (is_native && ta_input_number(input, 1) == 2) ? 8 : 4;
}

/* An item begins with a code. Unless that holds its operand too, a number of fixed width follows.
 */
enum item { INVALID, INTEGER, SHARED, HEADER, STRING, FLOAT, FLOATS, CUSTOM, SMALL_BLOCK };
enum { SMALL_STRING_CODES = 0x20, SMALL_INTEGER_CODES = 0x40, SMALL_BLOCK_CODES = 0x80 };

static const struct {
  enum item item;
  uint8_t operand_bytes;
} codes[SMALL_STRING_CODES] = {
    [0x00] = {INTEGER, 1}, [0x01] = {INTEGER, 2}, [0x02] = {INTEGER, 4}, [0x03] = {INTEGER, 8},
    [0x04] = {SHARED, 1},  [0x05] = {SHARED, 2},  [0x06] = {SHARED, 4},  [0x07] = {FLOATS, 4},
    [0x08] = {HEADER, 4},  [0x09] = {STRING, 1},  [0x0a] = {STRING, 4},  [0x0b] = {FLOAT, 8},
    [0x0c] = {FLOAT, 8},   [0x0d] = {FLOATS, 1},  [0x0e] = {FLOATS, 1},  [0x0f] = {FLOATS, 4},
    [0x13] = {HEADER, 8},  [0x19] = {CUSTOM, 0}};

static enum item read_code(struct ta_input *input, uint64_t *operand) {
  const uint64_t code = ta_input_number(input, 1);
  if (code < SMALL_STRING_CODES) {
    *operand = ta_input_number(input, codes[code].operand_bytes);
    return codes[code].item;
  }
  if (code >= SMALL_BLOCK_CODES) {
    *operand = code >> 4 & 7;
    return SMALL_BLOCK;
  }
  *operand = code - (code >= SMALL_INTEGER_CODES ? SMALL_INTEGER_CODES : SMALL_STRING_CODES);
  return code >= SMALL_INTEGER_CODES ? INTEGER : STRING;
}

static void read_item(struct reader *reader, uint32_t index) {
  struct ta_input *const input = &reader->input;
  struct ta_value *const value = &reader->values[index];
  uint64_t operand = 0;
  const enum item item = read_code(input, &operand);
  bool is_object = item != INTEGER && item != SHARED;
  if (item == INTEGER) {
    *value = (struct ta_value){TA_INTEGER, .integer = operand};
  } else if (item == SHARED) {
    *value = shared(reader, operand);
  } else if (item == HEADER || item == SMALL_BLOCK) {
    *value = block(reader, item == HEADER ? operand >> 10 : operand);
    is_object = value->kind == TA_BLOCK;
  } else if (item == STRING) {
    *value = string(input, operand);
  } else if (item == FLOATS || item == CUSTOM) {
    ta_input_take(input, item == FLOATS ? operand * sizeof(double) : custom_bytes(input));
  }
  input->failed |= item == INVALID;
  if (is_object)
    reader->objects[reader->object_count++] = index;
}

/* Reads a value's header, and returns its data. The header's last 12 bytes are counts for the
 * runtime's own reader, which we do not need. */
static struct ta_contents take_body(struct ta_input *input) {
  input->failed |= ta_input_number(input, 4) != magic;
  const uint64_t bytes = ta_input_number(input, 4);
  ta_input_take(input, 12);
  return ta_input_take(input, bytes);
}

struct ta_value *ta_marshal_read(struct ta_input *input) {
  const struct ta_contents body = take_body(input);
  struct reader reader = {{body, body.bytes == 0},
                          ta_allocate(body.bytes, sizeof(struct ta_value)),
                          ta_allocate(body.bytes, sizeof(uint32_t)),
                          ta_allocate(body.bytes, sizeof(uint32_t)),
                          .room = body.bytes,
                          .value_count = 1,
                          .pending_count = 1};
  while (reader.pending_count > 0 && !reader.input.failed)
    read_item(&reader, reader.pending[--reader.pending_count]);
  free(reader.objects);
  free(reader.pending);
  if (!reader.input.failed)
    return reader.values;
  free(reader.values);
  return NULL;
}

void ta_marshal_skip(struct ta_input *input) {
  take_body(input);
}

struct ta_value ta_value_field(struct ta_value block, size_t index) {
  return block.kind == TA_BLOCK && index < block.size ? block.fields[index]
                                                      : (struct ta_value){.kind = TA_OPAQUE};
}
