#include "timer/heap/timeline.h"

#include "timer/heap/frames.h"
#include "timer/heap/lines.h"
#include "timer/heap/tables.h"

#include <stdbool.h>
#include <string.h>

enum { SITE_FRAMES = 8, SITES = 1 << 14, POINTS = 256, POINT_SITES = 32 };

static struct site {
  uintptr_t frames[SITE_FRAMES];
  size_t depth;
  uint64_t bytes; /* counted in this cycle */
  bool is_written;
} sites[SITES];
static uint16_t by_hash[2 * SITES], counted[SITES];
static size_t site_count = 1, counted_count;

static struct point {
  uint64_t at_ns, bytes;
  size_t count; /* of the largest sites, which follow in order */
  uintptr_t sites[POINT_SITES], site_bytes[POINT_SITES];
} points[POINTS];
static size_t point_count;
static uint64_t previous_end_ns, spacing_ns;

uint32_t ta_timeline_site(const uintptr_t *frames, size_t depth) {
  depth = depth < SITE_FRAMES ? depth : SITE_FRAMES;
  uint64_t hash = 0;
  for (size_t i = 0; i < depth; i++)
    hash = ta_mix(hash, frames[i]);
  for (;; hash++) {
    uint16_t *const number = &by_hash[hash % (sizeof by_hash / sizeof *by_hash)];
    if (*number == 0 && site_count < SITES) {
      *number = (uint16_t)site_count++;
      sites[*number].depth = depth;
      memcpy(sites[*number].frames, frames, depth * sizeof *frames);
    }
    if (*number == 0 || (sites[*number].depth == depth &&
                         memcmp(sites[*number].frames, frames, depth * sizeof *frames) == 0))
      return *number;
  }
}

void ta_timeline_count(uint32_t site, uint64_t bytes) {
  if (sites[site].bytes == 0 && bytes != 0)
    counted[counted_count++] = (uint16_t)site;
  sites[site].bytes += bytes;
}

static void add_site(struct point *point, uint16_t site, uint64_t bytes) {
  point->bytes += bytes;
  if (point->count == POINT_SITES && bytes <= point->site_bytes[POINT_SITES - 1])
    return;
  size_t i = point->count < POINT_SITES ? point->count++ : POINT_SITES - 1;
  for (; i > 0 && point->site_bytes[i - 1] < bytes; i--) {
    point->sites[i] = point->sites[i - 1];
    point->site_bytes[i] = point->site_bytes[i - 1];
  }
  point->sites[i] = site;
  point->site_bytes[i] = bytes;
}

/* Keeps the higher of each two points, so that a peak stays in the picture. */
static void thin(void) {
  point_count /= 2;
  for (size_t i = 0; i < point_count; i++)
    points[i] = points[2 * i + (points[2 * i + 1].bytes > points[2 * i].bytes)];
  spacing_ns = previous_end_ns / point_count;
}

void ta_timeline_end_cycle(uint64_t at_ns) {
  struct point point = {.at_ns = previous_end_ns};
  for (; counted_count > 0; counted_count--) {
    const uint16_t site = counted[counted_count - 1];
    add_site(&point, site, sites[site].bytes);
    sites[site].bytes = 0;
  }
  if (point_count == POINTS)
    thin();
  struct point *const last = &points[point_count - (point_count > 0)];
  if (spacing_ns == 0 || last->at_ns / spacing_ns != point.at_ns / spacing_ns)
    points[point_count++] = point;
  else if (point.bytes > last->bytes)
    *last = point;
  previous_end_ns = at_ns;
}

void ta_timeline_write(void) {
  for (size_t i = 0; i < site_count; i++)
    sites[i].is_written = false;
  for (const struct point *point = points; point < points + point_count; point++) {
    for (size_t i = 0; i < point->count; i++) {
      struct site *const site = &sites[point->sites[i]];
      if (site->is_written)
        continue;
      site->is_written = true;
      ta_frames_write(site->frames, site->depth);
      ta_line("site");
      ta_line_number("id", point->sites[i]);
      ta_line_list("frames", site->frames, site->depth);
    }
    ta_line("point");
    ta_line_number("at_ns", point->at_ns);
    ta_line_number("bytes", point->bytes);
    ta_line_list("sites", point->sites, point->count);
    ta_line_list("site_bytes", point->site_bytes, point->count);
  }
}
