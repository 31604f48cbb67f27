/* Reads the names of functions from a bytecode executable.
 *
 * The file ends with its sections, a table of them, their count and a magic string. If it was
 * linked with -g, the section DBUG holds, for each compilation unit, its offset in the code, a list
 * of debug events and a list of folders. Every function begins with a debug event, except the
 * wrappers that the compiler makes when a primitive is used as a value. */
#include "command/base/memory.h"
#include "command/time/names/marks.h"
#include "command/time/names/marshal.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC_BYTES = 12, TRAILER_BYTES = 4 + MAGIC_BYTES, ENTRY_BYTES = 8 };

/* Fields of a debug event, of its location, and of that one's start. */
enum {
  EVENT_OFFSET = 0,
  EVENT_LOCATION = 2,
  EVENT_DEFINITION = 4,
  START = 0,
  FILE_NAME = 0,
  LINE = 1
};

/* Code this far from any event is likely a unit that was compiled without -g. */
enum { REACH_BYTES = 1024 };

static struct ta_input input_at(const struct ta_contents *file, size_t offset, size_t bytes) {
  return (struct ta_input){{file->start + offset, bytes}, false};
}

static struct ta_input find_section(const struct ta_contents *file, const char *name) {
  const struct ta_input none = {.failed = true};
  if (file->bytes < TRAILER_BYTES ||
      !ta_contents_has_at(file, file->bytes - MAGIC_BYTES, "Caml1999X"))
    return none;
  const size_t table_end = file->bytes - TRAILER_BYTES;
  struct ta_input trailer = input_at(file, table_end, TRAILER_BYTES);
  const uint64_t sections = ta_input_number(&trailer, 4);
  if (sections * ENTRY_BYTES > table_end)
    return none;
  size_t end = table_end - sections * ENTRY_BYTES;
  for (uint64_t i = 1; i <= sections; i++) {
    struct ta_input entry = input_at(file, table_end - i * ENTRY_BYTES, ENTRY_BYTES);
    const bool is_wanted = memcmp(ta_input_take(&entry, 4).start, name, 4) == 0;
    const uint64_t bytes = ta_input_number(&entry, 4);
    if (bytes > end)
      break;
    end -= bytes;
    if (is_wanted)
      return input_at(file, end, bytes);
  }
  return none;
}

struct ta_contents ta_bytecode_section(const struct ta_contents *executable, const char *name) {
  return find_section(executable, name).rest;
}

static void write_mark(struct ta_value event, uint64_t unit_offset, FILE *marks) {
  const struct ta_value start = ta_value_field(ta_value_field(event, EVENT_LOCATION), START);
  const struct ta_value offset = ta_value_field(event, EVENT_OFFSET);
  const struct ta_value definition = ta_value_field(event, EVENT_DEFINITION);
  const struct ta_value file = ta_value_field(start, FILE_NAME), line = ta_value_field(start, LINE);
  if (offset.kind != TA_INTEGER || definition.kind != TA_STRING || file.kind != TA_STRING ||
      line.kind != TA_INTEGER)
    return;
  const struct ta_mark mark = {unit_offset + offset.integer,
                               unit_offset + offset.integer + REACH_BYTES,
                               line.integer,
                               {definition.string, definition.size},
                               {file.string, file.size}};
  fwrite(&mark, sizeof mark, 1, marks);
}

/* The section PRIM lists the names, each ended by a zero byte. */
static struct ta_contents *list_primitives(struct ta_contents section, size_t *count) {
  struct ta_contents *const names = ta_allocate(section.bytes, sizeof *names);
  for (size_t offset = 0; offset < section.bytes; offset += names[(*count)++].bytes + 1)
    names[*count] = (struct ta_contents){section.start + offset,
                                         strnlen(section.start + offset, section.bytes - offset)};
  return names;
}

/* A wrapper is a C_CALL instruction followed by RETURN. Marks each such place with the primitive's
 * name. An ordinary function that ends in the same way has a debug event there, whose mark wins. */
static void mark_wrappers(const struct ta_contents *executable, FILE *marks) {
  enum { RETURN = 40, FIRST_C_CALL = 93, LAST_C_CALL = 97 };
  const struct ta_contents code = find_section(executable, "CODE").rest;
  size_t count = 0;
  struct ta_contents *const names = list_primitives(find_section(executable, "PRIM").rest, &count);
  uint32_t words[3];
  for (size_t offset = 0; offset + sizeof words <= code.bytes; offset += sizeof *words) {
    memcpy(words, code.start + offset, sizeof words);
    if (le32toh(words[2]) != RETURN || le32toh(words[0]) < FIRST_C_CALL ||
        le32toh(words[0]) > LAST_C_CALL || le32toh(words[1]) >= count)
      continue;
    const uint64_t place = offset + 2 * sizeof *words;
    const struct ta_mark mark = {place, place + 1, .function = names[le32toh(words[1])]};
    fwrite(&mark, sizeof mark, 1, marks);
  }
  free(names);
}

void ta_bytecode_marks(const struct ta_contents *executable, FILE *marks) {
  mark_wrappers(executable, marks);
  struct ta_input section = find_section(executable, "DBUG");
  for (uint64_t units = ta_input_number(&section, 4); units > 0 && !section.failed; units--) {
    const uint64_t unit_offset = ta_input_number(&section, 4);
    struct ta_value *const events = ta_marshal_read(&section);
    ta_marshal_skip(&section);
    /* The reader stores each cell of a list before its tail. A tail that lies earlier is a shared
     * value, which in a damaged file could make the list circular. */
    for (const struct ta_value *cell = events;
         cell != NULL && cell->kind == TA_BLOCK && cell->size == 2 && cell->fields > cell;
         cell = &cell->fields[1])
      write_mark(cell->fields[0], unit_offset, marks);
    free(events);
  }
}
