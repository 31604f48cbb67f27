/* The report as a profile for pprof: a protocol buffer, with the fields of its profile.proto. Each
 * of the report's frames becomes one location and one function, numbered from 1. */
#include "command/base/memory.h"
#include "command/heap/report.h"

#include <stdlib.h>
#include <string.h>

enum { NUMBER = 0, BYTES = 2 };

/* The fields of a Profile, and then of the messages in it. */
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, DEFAULT_TYPE = 14 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { ID = 1, MAPPING_FILE = 5, HAS_FUNCTIONS = 7, HAS_FILES, HAS_LINES, HAS_INLINED };
enum { LOCATION_MAPPING = 2, LOCATION_LINE = 4, LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_NAME = 2, FUNCTION_FILE = 4 };

struct message {
  FILE *stream;
  char *memory;
  size_t bytes;
};

struct profile {
  FILE *stream;
  json_t *strings; /* from each text to its number */
};

static void put_varint(FILE *stream, uint64_t number) {
  for (; number >= 0x80; number >>= 7)
    fputc((int)(number & 0x7f) | 0x80, stream);
  fputc((int)number, stream);
}

static void put_number(FILE *stream, unsigned field, json_int_t number) {
  put_varint(stream, field << 3 | NUMBER);
  put_varint(stream, (uint64_t)number);
}

static void put_bytes(FILE *stream, unsigned field, const char *start, size_t bytes) {
  put_varint(stream, field << 3 | BYTES);
  put_varint(stream, bytes);
  fwrite(start, 1, bytes, stream);
}

static FILE *begin(struct message *message) {
  return message->stream = ta_allocated(open_memstream(&message->memory, &message->bytes));
}

static void end(struct message *message, FILE *outer, unsigned field) {
  fclose(message->stream);
  put_bytes(outer, field, message->memory, message->bytes);
  free(message->memory);
}

/* A profile's fields may come in any order, so each text is written when it is first needed. */
static json_int_t string_number(const struct profile *profile, const char *text) {
  if (json_object_get(profile->strings, text) == NULL) {
    json_object_set_new(profile->strings, text, ta_json_count(json_object_size(profile->strings)));
    put_bytes(profile->stream, STRING, text, strlen(text));
  }
  return ta_number(profile->strings, text);
}

static void put_header(const struct profile *profile, const json_t *report) {
  static const char *const types[] = {"inuse_space", "heap_space", "off_heap_space"};
  struct message message;
  string_number(profile, "");
  for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
    put_number(begin(&message), TYPE_NAME, string_number(profile, types[i]));
    put_number(message.stream, TYPE_UNIT, string_number(profile, "bytes"));
    end(&message, profile->stream, SAMPLE_TYPE);
  }
  put_number(profile->stream, DEFAULT_TYPE, string_number(profile, types[0]));
  put_number(begin(&message), ID, 1);
  put_number(message.stream, MAPPING_FILE, string_number(profile, ta_string(report, "executable")));
  for (unsigned field = HAS_FUNCTIONS; field <= HAS_INLINED; field++)
    put_number(message.stream, field, true);
  end(&message, profile->stream, MAPPING);
}

static void put_frame(const struct profile *profile, json_int_t id, const json_t *place) {
  struct message message, line;
  put_number(begin(&message), ID, id);
  put_number(message.stream, FUNCTION_NAME, string_number(profile, ta_string(place, "function")));
  put_number(message.stream, FUNCTION_FILE, string_number(profile, ta_string(place, "file")));
  end(&message, profile->stream, FUNCTION);
  put_number(begin(&message), ID, id);
  put_number(message.stream, LOCATION_MAPPING, 1);
  put_number(begin(&line), LINE_FUNCTION, id);
  put_number(line.stream, LINE_NUMBER, ta_number(place, "line"));
  end(&line, message.stream, LOCATION_LINE);
  end(&message, profile->stream, LOCATION);
}

static void put_stack(const struct profile *profile, const json_t *stack) {
  struct message message, label;
  const json_t *frame = NULL;
  size_t i = 0;
  begin(&message);
  json_array_foreach(json_object_get(stack, "frames"), i, frame) {
    put_number(message.stream, SAMPLE_LOCATION, json_integer_value(frame) + 1);
  }
  put_number(message.stream, SAMPLE_VALUE, ta_both_bytes(stack));
  put_number(message.stream, SAMPLE_VALUE, ta_number(stack, "live_bytes"));
  put_number(message.stream, SAMPLE_VALUE, ta_number(stack, "off_heap_bytes"));
  if (*ta_string(stack, "kept_by") != '\0') {
    put_number(begin(&label), LABEL_KEY, string_number(profile, "root"));
    put_number(label.stream, LABEL_TEXT, string_number(profile, ta_string(stack, "kept_by")));
    end(&label, message.stream, SAMPLE_LABEL);
  }
  end(&message, profile->stream, SAMPLE);
}

void ta_heap_print_pprof(FILE *stream, const json_t *report) {
  const struct profile profile = {stream, json_object()};
  const json_t *item = NULL;
  size_t i = 0;
  put_header(&profile, report);
  json_array_foreach(json_object_get(report, "frames"), i, item) {
    put_frame(&profile, (json_int_t)i + 1, item);
  }
  json_array_foreach(json_object_get(report, "stacks"), i, item) {
    put_stack(&profile, item);
  }
  json_decref(profile.strings);
}
