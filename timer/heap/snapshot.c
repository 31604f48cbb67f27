#include "timer/heap/snapshot.h"

#include "timer/heap/frames.h"
#include "timer/heap/lines.h"
#include "timer/heap/retainers.h"
#include "timer/heap/samples.h"
#include "timer/heap/stacks.h"
#include "timer/heap/timeline.h"
#include "timer/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  /* Listing the roots takes the runtime's locks, which another thread may have held at the fork. */
  ROOTS_LIMIT_S = 20,
  /* The wait for a larger snapshot: a second, and this many times what marking took. */
  WAIT_PER_MARKING = 10,
  POLL_MS = 50,
  /* A score is the live bytes and this part of the RSS. Of two moments with about as much live, it
   * prefers the one with more memory to explain. */
  RSS_PART = 64,
  /* A copy that waits comes to need as much memory as the program. It waits only while there is
   * room for this many. */
  ROOM_IN_PROGRAMS = 3,
};

static const struct ta_order *order;
static struct ta_host_facts facts;
static struct ta_amount live;
static uint64_t score, dead_off_heap_bytes;
static char draft_path[PATH_MAX + 32];

/* Raises `*most` to `number`, and returns whether no other is higher. */
static bool raise_to(_Atomic uint64_t *most, uint64_t number) {
  uint64_t seen = *most;
  while (seen < number && !atomic_compare_exchange_weak(most, &seen, number))
    continue;
  return seen <= number;
}

/* The data of a bigarray that has slices may still be live. */
static void count_if_dead(const struct ta_sample *sample) {
  if (sample->off_heap_bytes != 0 && !ta_reach_has(sample->block) &&
      ta_host_bequest(sample->block) == 0)
    dead_off_heap_bytes += sample->off_heap_bytes;
}

static void begin_file(void) {
  char path[PATH_MAX] = "";
  (void)!readlink("/proc/self/exe", path, sizeof path - 1);
  snprintf(draft_path, sizeof draft_path, "%s.%" PRIu64 ".draft", order->prefix, order->number);
  ta_lines_open(draft_path);
  ta_line("process");
  ta_line_number("pid", (uint64_t)order->pid);
  ta_line_text("executable", path);
  if (facts.bytecode_path != NULL)
    ta_line_text("bytecode", realpath(facts.bytecode_path, path) ? path : facts.bytecode_path);
  ta_line_text("release", facts.release);
  ta_line_number("number", order->number);
  ta_line_number("score", score);
  ta_line_number("at_ns", order->at_ns);
  ta_line_number("is_at_exit", order->is_at_exit);
  ta_line_number("lacks_stacks", order->stacks != TA_ALL_STACKS);
  ta_line_number("lost_samples", ta_samples_were_lost());
  ta_line_number("blocks", live.blocks);
  ta_line_number("live_bytes", live.heap_bytes);
  ta_line_number("off_heap_bytes", live.off_heap_bytes);
  ta_line_number("dead_off_heap_bytes", dead_off_heap_bytes);
  ta_line_number("heap_bytes", facts.heap_bytes);
  ta_line_number("rss_bytes", order->resident.bytes);
  ta_line_number("file_bytes", order->resident.file_bytes);
  ta_frames_begin_file();
  ta_timeline_write();
}

/* Gives the file its name, if `claim` is the highest that has been made on `*highest`. A second
 * name keeps the draft for a further call. */
static bool publish(const char *suffix, _Atomic uint64_t *highest, uint64_t claim) {
  static char path[sizeof draft_path], link_path[sizeof draft_path + 8];
  if (highest != NULL && !raise_to(highest, claim))
    return true;
  snprintf(path, sizeof path, "%s%s", order->prefix, suffix);
  snprintf(link_path, sizeof link_path, "%s.link", draft_path);
  return link(draft_path, link_path) == 0 && rename(link_path, path) == 0;
}

static bool end_file(bool is_published) {
  if (!is_published)
    order->control->error = errno;
  unlink(draft_path);
  return is_published;
}

/* Returns whether this is still the largest snapshot. */
static bool wait_for_larger(uint64_t marking_ns) {
  struct ta_control *const control = order->control;
  const uint64_t until_ns =
      ta_clock_ns(CLOCK_MONOTONIC) + 1000000000 + WAIT_PER_MARKING * marking_ns;
  for (;;) {
    const unsigned heard = control->bell;
    if (control->sites_score > score)
      return false;
    if ((control->is_over && control->counting == 0) || ta_clock_ns(CLOCK_MONOTONIC) > until_ns ||
        ta_process_room_bytes() / ROOM_IN_PROGRAMS < order->resident.bytes)
      return true;
    ta_control_wait(control, heard, POLL_MS);
  }
}

static bool has_room_for_roots(void) {
  return live.blocks <= TA_OWNERS_MOST_BLOCKS &&
         live.blocks * TA_OWNERS_BLOCK_BYTES < ta_process_room_bytes();
}

static bool write_whole(void) {
  struct ta_control *const control = order->control;
  const bool has_roots = has_room_for_roots();
  const struct ta_ownership ownership =
      has_roots ? ta_owners_find(live.blocks) : (struct ta_ownership){0};
  begin_file();
  ta_stacks_write();
  if (has_roots)
    ta_retainers_write(&ownership);
  return end_file(ta_lines_close() &&
                  (!has_roots || publish(TA_ROOTS_SUFFIX, &control->roots_score, score)) &&
                  (order->request == 0 || publish(TA_ASKED_SUFFIX, NULL, 0)));
}

bool ta_snapshot_take(const struct ta_order *given) {
  order = given;
  struct ta_control *const control = order->control;
  const uint64_t start_ns = ta_clock_ns(CLOCK_MONOTONIC);
  alarm(ROOTS_LIMIT_S);
  facts = ta_host_open(order->stacks);
  /* These two take the dynamic loader's locks, which are then known to be free. */
  (void)ta_is_static(0);
  (void)dladdr(&facts, &(Dl_info){0});
  alarm(0);
  live = ta_reach_mark();
  const uint64_t marking_ns = ta_clock_ns(CLOCK_MONOTONIC) - start_ns;
  ta_samples_each(count_if_dead);
  score = ta_amount_bytes(live) + order->resident.bytes / RSS_PART;
  raise_to(&control->most_bytes, ta_amount_bytes(live));

  const bool is_largest = score > control->sites_score;
  begin_file();
  if (is_largest)
    ta_stacks_write();
  end_file(ta_lines_close() && publish(TA_LAST_SUFFIX, &control->last_number, order->number) &&
           (!is_largest || publish(TA_SITES_SUFFIX, &control->sites_score, score)));
  control->counting--;
  ta_control_ring(control);

  if (order->request == 0) {
    if (is_largest && wait_for_larger(marking_ns))
      write_whole();
    return true;
  }
  if (!write_whole())
    return false;
  control->answered = order->request;
  ta_control_ring(control);
  return true;
}
