#include "integration/common/checker/young/area.h"

#include "checker/history.h"
#include "checker/memcheck.h"
#include "checker/memory.h"
#include "integration/common/checker/domains.h"
#include "integration/common/checker/host.h"
#include "integration/common/checker/trap.h"
#include "integration/common/family.h"

#include <errno.h>
#include <sys/mman.h>

enum {
  LEAST_WINDOWS = 4,
  /* This much of the most recently spent memory keeps its contents, for a report to read. The
   * pages beyond it are given back to the system. */
  READABLE_BYTES = 8 << 20,
  STRETCHES = 1 << 12,
};

struct ta_area ta_area;

/* For each domain, a ring of the stretches that its latest minor collections left behind. */
static struct past {
  uint64_t count;
  struct ta_stretch stretches[STRETCHES];
} * pasts[TA_MOST_DOMAINS];

static struct past *own_past(void) {
  return ta_domain_part((void **)pasts, sizeof(struct past));
}

static void set_access(uintptr_t start, uintptr_t end, bool accessible) {
  if (start >= end)
    return;
  ta_protect((void *)start, end - start, accessible);
  if (accessible)
    ta_memcheck_define((void *)start, end - start);
  else
    ta_memcheck_forbid((void *)start, end - start);
}

void ta_area_fit(size_t lanes, size_t least_lane_bytes, size_t minor_heap_bytes) {
  size_t lane_bytes = least_lane_bytes;
  while (lane_bytes < LEAST_WINDOWS * minor_heap_bytes)
    lane_bytes *= 2;
  if (ta_area.bytes >= lanes * lane_bytes)
    return;
  ta_pages_free((void *)ta_area.start, ta_area.bytes);
  ta_area.lane_log = (unsigned)__builtin_ctzl(lane_bytes);
  ta_area.bytes = lanes * lane_bytes;
  ta_area.start = (uintptr_t)ta_pages(ta_area.bytes);
  set_access(ta_area.start, ta_area_end(), false);
  for (size_t i = 0; i < TA_MOST_DOMAINS; i++) {
    ta_area.windows[i].start = ta_area.windows[i].end = 0;
    if (pasts[i] != NULL)
      pasts[i]->count = 0;
  }
}

static uintptr_t lane_start(size_t lane) {
  return ta_area.start + (lane << ta_area.lane_log);
}

static void place_window(uintptr_t end) {
  struct ta_window *window = &ta_area.windows[ta_domain_index()];
  ta_host_place_minor_heap(end);
  window->owner = Caml_state;
  window->start = (uintptr_t)Caml_state->young_start;
  window->end = end;
}

void ta_area_adopt(void) {
  const struct ta_window *window = &ta_area.windows[ta_domain_index()];
  set_access(window->start, window->end, false);
  place_window(lane_start(ta_domain_index() + 1) - ta_page_bytes());
  set_access(window->start, window->end, true);
}

void ta_area_note_use(void) {
  struct past *past = own_past();
  past->stretches[past->count++ % STRETCHES] =
      (struct ta_stretch){(const ta_word *)Caml_state->young_ptr,
                          (const ta_word *)Caml_state->young_end, true, ta_history_latest()};
}

/* Has the kernel fault in the window's new pages at once, which is cheaper than one by one. A
 * kernel before 5.14 refuses MADV_POPULATE_WRITE, and that only costs time. */
static void populate(uintptr_t start, uintptr_t end) {
  enum { POPULATE_WRITE = 23 };
  const int saved_errno = errno;
  madvise((void *)start, end - start, POPULATE_WRITE);
  errno = saved_errno;
}

void ta_area_advance(void) {
  const struct past *past = own_past();
  const uintptr_t old_start = (uintptr_t)Caml_state->young_start;
  const uintptr_t old_end = (uintptr_t)Caml_state->young_end;
  const uintptr_t end =
      (uintptr_t)past->stretches[(past->count - 1) % STRETCHES].first & -ta_page_bytes();
  if (end == old_end)
    return;
  ta_trap_install();
  if (end - lane_start(ta_domain_index()) < old_end - old_start) {
    ta_area_adopt();
    return;
  }
  place_window(end);
  set_access(end, old_end, false);
  set_access((uintptr_t)Caml_state->young_start, old_start, true);
  populate((uintptr_t)Caml_state->young_start, old_start);
  if (old_end + READABLE_BYTES <= lane_start(ta_domain_index() + 1))
    madvise((void *)(end + READABLE_BYTES), old_end - end, MADV_DONTNEED);
}

struct ta_stretch ta_area_stretch(const void *address) {
  const struct ta_window *window = &ta_area.windows[ta_area_lane(address)];
  if (!ta_area_is_spent(address))
    return (struct ta_stretch){.first = (const ta_word *)window->owner->young_ptr,
                               .end = (const ta_word *)window->end};
  const struct past *past = pasts[ta_area_lane(address)];
  for (uint64_t age = 1; past != NULL && age <= past->count && age <= STRETCHES; age++) {
    const struct ta_stretch stretch = past->stretches[(past->count - age) % STRETCHES];
    if (address >= (const void *)stretch.first && address < (const void *)stretch.end) {
      const uintptr_t start = (uintptr_t)stretch.first & -ta_page_bytes();
      ta_protect((void *)start, (uintptr_t)stretch.end - start, true);
      return stretch;
    }
  }
  return (struct ta_stretch){0};
}
