#include "checker/memory.h"
#include "integration/ocaml4/check/young/young.h"

#include <sys/mman.h>

enum {
  LEAST_AREA_BYTES = 128 << 20,
  LEAST_WINDOWS = 4,
  /* What was used last keeps its contents, for a report to read. */
  READABLE_BYTES = 8 << 20,
  STRETCHES = 1 << 12,
};

struct ta_area ta_area;

static struct ta_stretch stretches[STRETCHES];
static uint64_t stretch_count;

static void set_access(uintptr_t start, uintptr_t end, bool accessible) {
  if (start >= end)
    return;
  ta_protect((void *)start, end - start, accessible);
  if (accessible)
    ta_memcheck_define((void *)start, end - start);
  else
    ta_memcheck_forbid((void *)start, end - start);
}

/* The minor heap is empty. The caller lets the runtime recompute young_limit. */
static void place_window(uintptr_t end) {
  const intnat trigger = Caml_state->young_trigger - Caml_state->young_alloc_start;
  value *const start = (value *)end - Caml_state->minor_heap_wsz;
  Caml_state->young_start = Caml_state->young_alloc_start = start;
  Caml_state->young_alloc_mid = start + Caml_state->minor_heap_wsz / 2;
  Caml_state->young_trigger = start + trigger;
  Caml_state->young_ptr = Caml_state->young_end = Caml_state->young_alloc_end = (value *)end;
}

static void start_from_the_top(void) {
  const uintptr_t end = ta_area.start + ta_area.bytes - ta_page_bytes();
  place_window(end);
  set_access((uintptr_t)Caml_state->young_start, end, true);
}

void ta_area_adopt(void) {
  if (ta_area_holds(Caml_state->young_start))
    return;
  /* The runtime keeps its own memory in young_base, and frees it in due course. */
  caml_page_table_remove(In_young, Caml_state->young_start, Caml_state->young_end);
  const size_t least_bytes = LEAST_WINDOWS * Bsize_wsize(Caml_state->minor_heap_wsz);
  if (ta_area.bytes < least_bytes) {
    if (ta_area.bytes != 0)
      caml_page_table_remove(In_young, (void *)ta_area.start,
                             (void *)(ta_area.start + ta_area.bytes));
    ta_pages_free((void *)ta_area.start, ta_area.bytes);
    ta_area.bytes = least_bytes > LEAST_AREA_BYTES ? least_bytes : LEAST_AREA_BYTES;
    ta_area.start = (uintptr_t)ta_pages(ta_area.bytes);
    stretch_count = 0;
  }
  /* All of it counts as young, so that compare and hash follow a stale pointer, and fault. */
  const uintptr_t end = ta_area.start + ta_area.bytes;
  if (caml_page_table_add(In_young, (void *)ta_area.start, (void *)end) != 0)
    ta_out_of_memory();
  set_access(ta_area.start, end, false);
  start_from_the_top();
}

void ta_area_note_use(void) {
  stretches[stretch_count++ % STRETCHES] =
      (struct ta_stretch){(const ta_word *)Caml_state->young_ptr,
                          (const ta_word *)Caml_state->young_end, true, ta_history_latest()};
}

void ta_area_advance(void) {
  const uintptr_t old_start = (uintptr_t)Caml_state->young_start;
  const uintptr_t old_end = (uintptr_t)Caml_state->young_end;
  const uintptr_t area_end = ta_area.start + ta_area.bytes;
  const uintptr_t end =
      (uintptr_t)stretches[(stretch_count - 1) % STRETCHES].first & -ta_page_bytes();
  ta_access_trap();
  if (end - ta_area.start < old_end - old_start) {
    set_access(old_start, old_end, false);
    start_from_the_top();
    return;
  }
  place_window(end);
  set_access(end, old_end, false);
  set_access((uintptr_t)Caml_state->young_start, old_start, true);
  if (old_end + READABLE_BYTES <= area_end)
    madvise((void *)(end + READABLE_BYTES), old_end - end, MADV_DONTNEED);
}

struct ta_stretch ta_area_stretch(const void *address) {
  if (!ta_area_is_spent(address))
    return (struct ta_stretch){.first = (const ta_word *)Caml_state->young_ptr,
                               .end = (const ta_word *)Caml_state->young_end};
  for (uint64_t age = 1; age <= stretch_count && age <= STRETCHES; age++) {
    const struct ta_stretch stretch = stretches[(stretch_count - age) % STRETCHES];
    if (address >= (const void *)stretch.first && address < (const void *)stretch.end) {
      const uintptr_t start = (uintptr_t)stretch.first & -ta_page_bytes();
      ta_protect((void *)start, (uintptr_t)stretch.end - start, true);
      return stretch;
    }
  }
  return (struct ta_stretch){0};
}
