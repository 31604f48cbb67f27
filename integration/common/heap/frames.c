#include "integration/common/heap/frames.h"

#include "integration/common/heap/code.h"

enum { HAS_SOURCES = 1, ALLOCATES = 2, SOURCE_MARK = 2 };

/* A descriptor of this size marks where C code calls OCaml, and has nothing more in it. */
enum { RUNTIME_OWN = 0xFFFF };

enum { NEXT_CALL_BYTES = 512 };

/* After its live slots, such a descriptor has a count, that many lengths, and as many offsets. */
static const uint8_t *allocations_of(const frame_descr *descriptor) {
  return (const uint8_t *)(descriptor->live_ofs + descriptor->num_live);
}

size_t ta_allocation_count(const frame_descr *descriptor) {
  const unsigned word = ta_heap_frame_word(descriptor);
  return word != RUNTIME_OWN && (word & ALLOCATES) != 0 ? *allocations_of(descriptor) : 0;
}

uintptr_t ta_allocation_frame(const frame_descr *descriptor, size_t offset_bytes) {
  const uint8_t *const lengths = allocations_of(descriptor) + 1;
  const size_t count = ta_allocation_count(descriptor);
  const uint32_t *const sources =
      (const uint32_t *)(((uintptr_t)(lengths + count) + 3) & ~(uintptr_t)3);
  size_t end_bytes = 0;
  for (size_t i = 0; i < count && (ta_heap_frame_word(descriptor) & HAS_SOURCES) != 0; i++) {
    end_bytes += Bhsize_wosize(Wosize_encoded_alloc_len(lengths[i]));
    if (offset_bytes < end_bytes)
      return sources[i] == 0 ? 0 : (uintptr_t)&sources[i] + sources[i] + SOURCE_MARK;
  }
  return 0;
}

static bool is_in_executable(uintptr_t bytecode) {
  return bytecode - (uintptr_t)caml_start_code < caml_code_size;
}

uintptr_t ta_host_address(uintptr_t frame) {
  if (ta_is_native())
    return (frame & SOURCE_MARK) != 0 ? 0 : ((const frame_descr *)frame)->retaddr;
  return is_in_executable(frame) ? frame - (uintptr_t)caml_start_code : 0;
}

/* The runtime would load the sources of a bytecode executable into the heap, so the command reads
 * those. It already has the sources of code that was loaded later. */
size_t ta_host_sources(uintptr_t frame, struct ta_source *sources, size_t most) {
  if (!ta_is_native() && is_in_executable(frame))
    return 0;
  size_t count = 0;
  for (debuginfo info = caml_debuginfo_extract((backtrace_slot)frame); info != NULL;
       info = caml_debuginfo_next(info)) {
    struct caml_loc_info location;
    caml_debuginfo_location(info, &location);
    if (!location.loc_valid)
      break;
    count -= count == most; /* the outermost must stay */
    sources[count++] =
        (struct ta_source){location.loc_defname, location.loc_filename, ta_heap_line(&location)};
  }
  return count;
}

uintptr_t ta_host_callee(uintptr_t frame) {
  const uintptr_t address = ta_is_native() ? ta_host_address(frame) : 0;
  return address == 0 ? 0 : ta_code_callee((const uint8_t *)address);
}

const char *ta_host_name_after(uintptr_t address) {
  for (size_t bytes = 0; bytes < NEXT_CALL_BYTES; bytes++) {
    const frame_descr *const call = ta_heap_descriptor(address + bytes);
    struct ta_source source;
    if (call != NULL && ta_heap_frame_word(call) != RUNTIME_OWN &&
        ta_host_sources((uintptr_t)call, &source, 1) > 0)
      return source.function;
  }
  return NULL;
}
