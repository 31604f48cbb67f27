#include "timer/heap/frames.h"

#include "timer/heap/host.h"
#include "timer/heap/lines.h"
#include "timer/heap/standard.h"
#include "timer/heap/tables.h"

#include <link.h>

enum { MOST_INLINED = 16 };

struct segment {
  const char *path; /* empty for the executable */
  uintptr_t base, start, end;
};

static TA_ARRAY(struct segment) segments;
static struct ta_table written_in; /* from a frame to the number of the latest file that has it */
static uint64_t file_number;

static int add_segments(struct dl_phdr_info *object, size_t bytes, void *unused) {
  (void)bytes, (void)unused;
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    const uintptr_t start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
    if (object->dlpi_phdr[i].p_type == PT_LOAD)
      TA_PUSH(segments, (struct segment){object->dlpi_name, object->dlpi_addr, start,
                                         start + object->dlpi_phdr[i].p_memsz});
  }
  return 0;
}

static void list_segments(void) {
  if (segments.count == 0)
    dl_iterate_phdr(add_segments, NULL);
}

bool ta_is_static(uintptr_t address) {
  list_segments();
  for (size_t i = 0; i < segments.count; i++)
    if (address >= segments.items[i].start && address < segments.items[i].end)
      return true;
  return false;
}

void ta_frames_begin_file(void) {
  file_number++;
  list_segments();
  for (size_t i = 0; i < segments.count; i++) {
    ta_line("segment");
    ta_line_text("path", segments.items[i].path);
    ta_line_number("base", segments.items[i].base);
    ta_line_number("start", segments.items[i].start);
    ta_line_number("end", segments.items[i].end);
  }
}

/* Whether the file lacks this frame or address, which it is then taken to have. */
static bool is_new(struct ta_key key) {
  uint64_t *const number = ta_table_at(&written_in, key);
  const bool is_missing = *number != file_number;
  *number = file_number;
  return is_missing;
}

void ta_frames_write_code(uintptr_t address) {
  if (!is_new((struct ta_key){.b = address}))
    return;
  ta_line("code");
  ta_line_number("address", address);
  ta_line_text("name_after", ta_host_name_after(address));
}

static void write_frame(uintptr_t frame) {
  const uintptr_t callee = ta_host_callee(frame);
  if (callee != 0) {
    ta_frames_write_code(callee);
    ta_line("call");
    ta_line_number("id", frame);
    ta_line_number("callee", callee);
  }
  struct ta_source sources[MOST_INLINED];
  const size_t count = ta_host_sources(frame, sources, MOST_INLINED);
  for (size_t i = 0; i < count; i++) {
    ta_line("frame");
    ta_line_number("id", frame);
    ta_line_text("function", sources[i].function);
    ta_line_text("file", sources[i].file);
    ta_line_number("line", (uint64_t)sources[i].line);
  }
  if (count == 0) {
    ta_line("frame");
    ta_line_number("id", frame);
    ta_line_number("address", ta_host_address(frame));
  }
}

void ta_frames_write(const uintptr_t *frames, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (frames[i] != 0 && is_new((struct ta_key){.a = frames[i]}))
      write_frame(frames[i]);
}

bool ta_frame_is_standard(uintptr_t frame) {
  struct ta_source sources[MOST_INLINED];
  const size_t count = frame == 0 ? 0 : ta_host_sources(frame, sources, MOST_INLINED);
  return count > 0 && ta_is_standard_function(sources[count - 1].function);
}
