#include "timer/heap/samples.h"

#include "timer/heap/host.h"
#include "timer/heap/schedule.h"
#include "timer/heap/tables.h"
#include "timer/heap/timeline.h"
#include "timer/system.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
  WORD_BYTES = sizeof(uintptr_t),
  /* The period is this part of all that the domain has allocated, within these bounds. */
  PERIODS_SO_FAR = 2048,
  LEAST_PERIOD_WORDS = 1 << 9,
  MOST_PERIOD_WORDS = 1 << 15,
  /* The same for custom blocks that declare nothing, which are counted and not weighed. */
  UNDECLARED_PERIODS_SO_FAR = 256,
  MOST_UNDECLARED_PERIOD = 1 << 12,
};

/* A sample takes a microsecond or two. The upper bound doubles while a program does so little but
 * allocate that its samples come closer together than this. */
enum { PACE_SAMPLES = 256, LEAST_GAP_NS = 80000, MOST_GAP_NS = 240000, MOST_DOUBLINGS = 3 };

/* Below that bound, the period doubles for each this many samples in a row that die young, up to
 * MOST_DOUBLINGS times. One that survives undoes that. */
enum { FUTILE_SAMPLES = 256 };

/* A deep recursion hides its caller. The stack is walked further until this many different frames
 * are known, but only as far as a credit allows, which allocation earns. */
enum { ENOUGH_FRAMES = 8, FIRST_CREDIT_FRAMES = 1 << 19, WORDS_PER_CREDIT_FRAME = 256 };

enum { BEQUESTS = 1 << 16, MOST_SAMPLERS = 4096 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of all that follows */
static struct ta_sample_list old;
static struct ta_sample *bequests[BEQUESTS]; /* by the address of the data; the latest wins */
static struct ta_sampler *samplers[MOST_SAMPLERS];
static size_t sampler_count;
static uint64_t tracked_bytes;
static bool were_lost;

static uint64_t bytes_of(const struct ta_sample *sample) {
  return sample->heap_bytes + sample->off_heap_bytes;
}

/* Each sampler has a fixed seed, so that a run can be repeated. */
static uint64_t next_random(struct ta_sampler *sampler) {
  if (sampler->random == 0) {
    pthread_mutex_lock(&lock);
    if (sampler_count < MOST_SAMPLERS)
      samplers[sampler_count++] = sampler;
    sampler->random = ta_mix(1, sampler_count + 1);
    pthread_mutex_unlock(&lock);
  }
  sampler->random += 0x632be59bd9b4e019;
  return ta_mix(ta_mix(0, sampler->random), sampler->random >> 32);
}

static uint64_t clamp(uint64_t number, uint64_t least, uint64_t most) {
  return number < least ? least : number > most ? most : number;
}

uint64_t ta_sampler_period_words(const struct ta_sampler *sampler) {
  const uint64_t most_words = (uint64_t)MOST_PERIOD_WORDS << sampler->doublings;
  const uint64_t words =
      clamp(sampler->allocated_words / PERIODS_SO_FAR, LEAST_PERIOD_WORDS, most_words);
  return clamp(words << clamp(sampler->died_young / FUTILE_SAMPLES, 0, MOST_DOUBLINGS), 0,
               most_words);
}

static void pace(struct ta_sampler *sampler) {
  if (++sampler->taken % PACE_SAMPLES != 0)
    return;
  const uint64_t now_ns = ta_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  const uint64_t gap_ns = (now_ns - sampler->paced_ns) / PACE_SAMPLES;
  const bool is_at_bound = ta_sampler_period_words(sampler) == (uint64_t)MOST_PERIOD_WORDS
                                                                   << sampler->doublings;
  sampler->paced_ns = now_ns;
  if (gap_ns < LEAST_GAP_NS && is_at_bound && sampler->doublings < MOST_DOUBLINGS)
    sampler->doublings++;
  else if (gap_ns > MOST_GAP_NS && sampler->doublings > 0)
    sampler->doublings--;
}

/* The distance is -ln(u) periods, for a uniform u. With u = m / 2^k and m between 1 and 2, three
 * terms of the series of artanh give ln(m) to four places, without libm. */
uint64_t ta_sampler_draw_words(struct ta_sampler *sampler, uint64_t period_words) {
  const uint64_t bits = next_random(sampler) | 1;
  if (period_words == 1)
    return 0;
  const int zeros = __builtin_clzll(bits);
  const double m = (double)(bits << zeros >> 11) / (double)(1ULL << 52), z = (m - 1) / (m + 1);
  const double periods =
      (zeros + 1) * 0.6931471805599453 - 2 * z * (1 + z * z * (1.0 / 3 + z * z / 5));
  return (uint64_t)(periods * (double)period_words);
}

static uint32_t drop_repeats(const uintptr_t *stack, size_t depth, uintptr_t *frames) {
  uint32_t count = 0;
  for (size_t i = 0; i < depth && count < TA_SAMPLE_FRAMES; i++)
    if (count == 0 || stack[i] != frames[count - 1])
      frames[count++] = stack[i];
  return count;
}

static uint32_t capture(struct ta_sampler *sampler, int allocation, uintptr_t *frames) {
  sampler->earned_frames += ta_sampler_period_words(sampler) / WORDS_PER_CREDIT_FRAME;
  for (size_t most = TA_SAMPLE_FRAMES;; most *= 16) {
    const uintptr_t *stack = NULL;
    const size_t depth = ta_host_stack(most, allocation, &stack);
    const uint32_t count = drop_repeats(stack, depth, frames);
    if (most > TA_SAMPLE_FRAMES)
      sampler->spent_frames += depth;
    if (depth < most || count >= ENOUGH_FRAMES ||
        sampler->spent_frames + 16 * most > sampler->earned_frames + FIRST_CREDIT_FRAMES)
      return count;
  }
}

/* Frees the sample if there is no memory to list it. */
static bool append(struct ta_sample_list *list, struct ta_sample *sample) {
  if (list->count == list->capacity) {
    const size_t capacity = 2 * list->capacity + 64;
    struct ta_sample **const items = realloc(list->items, capacity * sizeof(struct ta_sample *));
    if (items == NULL) {
      free(sample);
      return false;
    }
    list->items = items;
    list->capacity = capacity;
  }
  list->items[list->count++] = sample;
  return true;
}

static void add_old(struct ta_sample *sample) {
  const uint64_t bytes = bytes_of(sample);
  sample->site = ta_timeline_site(sample->frames, sample->depth);
  if (append(&old, sample))
    ta_schedule_grown(tracked_bytes += bytes, bytes);
}

static void take(struct ta_sampler *sampler, const struct ta_sample *head, bool is_young,
                 int allocation) {
  const int saved_errno = errno;
  uintptr_t frames[TA_SAMPLE_FRAMES];
  const uint32_t depth = capture(sampler, allocation, frames);
  struct ta_sample *const sample = malloc(sizeof *head + depth * sizeof *frames);
  if (sample != NULL) {
    *sample = *head;
    sample->depth = depth;
    memcpy(sample->frames, frames, depth * sizeof *frames);
    if (is_young) {
      append(&sampler->young, sample);
    } else {
      sampler->died_young = 0;
      pthread_mutex_lock(&lock);
      add_old(sample);
      pthread_mutex_unlock(&lock);
    }
  }
  pace(sampler);
  ta_schedule_wake();
  errno = saved_errno;
}

void ta_sample_young(struct ta_sampler *sampler, uintptr_t block, uint64_t stands_for_words,
                     int allocation) {
  sampler->allocated_words += stands_for_words;
  take(sampler, &(struct ta_sample){block, .heap_bytes = stands_for_words * WORD_BYTES}, true,
       allocation);
}

/* What an amount stands for: itself if it is a period or more, and otherwise a period for each
 * point that it passes. The points are between a half and one and a half periods apart, which
 * varies less than a distance without memory would. */
static uint64_t weigh(struct ta_sampler *sampler, uint64_t *gap, uint64_t amount, uint64_t period) {
  if (sampler->random == 0)
    *gap = next_random(sampler) % period;
  if (amount >= period)
    return amount;
  uint64_t weight = 0;
  for (; *gap < amount; weight += period)
    *gap += (period + 1) / 2 + next_random(sampler) % period;
  *gap -= amount;
  return weight;
}

void ta_sample_block(struct ta_sampler *sampler, uintptr_t block, bool is_young, uint64_t words) {
  const uint64_t period = ta_sampler_period_words(sampler);
  const uint64_t weight = weigh(sampler, &sampler->heap_gap_words, words, period);
  sampler->allocated_words += words;
  if (weight != 0)
    take(sampler,
         &(struct ta_sample){block, .heap_bytes = weight * WORD_BYTES, .is_exact = words >= period},
         is_young, -1);
}

void ta_sample_off_heap(struct ta_sampler *sampler, uintptr_t block, bool is_young,
                        uint64_t words) {
  const uint64_t period = ta_sampler_period_words(sampler);
  const uint64_t weight = weigh(sampler, &sampler->off_heap_gap_words, words, period);
  sampler->allocated_words += words < period ? words : period;
  if (weight != 0)
    take(sampler, &(struct ta_sample){block, .off_heap_bytes = weight * WORD_BYTES}, is_young, -1);
}

void ta_sample_undeclared(struct ta_sampler *sampler, uintptr_t block, bool is_young) {
  const uint64_t period =
      clamp(sampler->undeclared_blocks++ / UNDECLARED_PERIODS_SO_FAR, 1, MOST_UNDECLARED_PERIOD);
  const uint64_t weight = weigh(sampler, &sampler->undeclared_gap, 1, period);
  if (weight != 0)
    take(sampler, &(struct ta_sample){block, .undeclared_blocks = weight}, is_young, -1);
}

static struct ta_sample **bequest_at(uintptr_t address) {
  return &bequests[ta_mix(0, address) >> 32 & (BEQUESTS - 1)];
}

/* A bigarray's data lives for as long as any slice of it. Its sample is kept, and a copy finds out
 * whether the data is still in use. */
static void bury(struct ta_sample *sample) {
  const uintptr_t address = sample->off_heap_bytes == 0 ? 0 : ta_host_bequest(sample->block);
  if (address == 0) {
    free(sample);
    return;
  }
  struct ta_sample **const place = bequest_at(address);
  tracked_bytes -= *place == NULL ? 0 : bytes_of(*place);
  free(*place);
  sample->block = address;
  *place = sample;
  ta_schedule_grown(tracked_bytes += bytes_of(sample), bytes_of(sample));
}

void ta_samples_after_minor(struct ta_sampler *sampler, uintptr_t (*forward)(uintptr_t block)) {
  if (sampler->young.count == 0)
    return;
  const int saved_errno = errno;
  pthread_mutex_lock(&lock);
  bool has_survivor = false;
  for (size_t i = 0; i < sampler->young.count; i++) {
    struct ta_sample *const sample = sampler->young.items[i];
    const uintptr_t block = forward(sample->block);
    if (block == 0) {
      bury(sample);
    } else {
      sample->block = block;
      add_old(sample);
      has_survivor = true;
    }
  }
  sampler->died_young = has_survivor ? 0 : sampler->died_young + sampler->young.count;
  sampler->young.count = 0;
  pthread_mutex_unlock(&lock);
  errno = saved_errno;
}

/* A block that is new in this cycle survives it whether it is live or not. So only the samples that
 * have seen a cycle before count as live. */
void ta_samples_after_marking(bool (*is_dead)(uintptr_t block)) {
  const int saved_errno = errno;
  pthread_mutex_lock(&lock);
  size_t kept = 0;
  uint64_t live_bytes = 0;
  for (size_t i = 0; i < old.count; i++) {
    struct ta_sample *const sample = old.items[i];
    if (is_dead(sample->block)) {
      tracked_bytes -= bytes_of(sample);
      bury(sample);
      continue;
    }
    if (sample->has_seen_cycle) {
      live_bytes += bytes_of(sample);
      ta_timeline_count(sample->site, bytes_of(sample));
    }
    sample->has_seen_cycle = true;
    old.items[kept++] = sample;
  }
  old.count = kept;
  ta_timeline_end_cycle(ta_schedule_age_ns());
  ta_schedule_marked(tracked_bytes, live_bytes);
  pthread_mutex_unlock(&lock);
  errno = saved_errno;
}

void ta_samples_move(void (*visit)(uintptr_t *place, void *context), void *context) {
  for (size_t i = 0; i < old.count; i++)
    visit(&old.items[i]->block, context);
}

void ta_samples_lose(void) {
  /* They are not freed, because a copy may call this. */
  old.count = tracked_bytes = 0;
  were_lost = true;
}

void ta_samples_after_fork(void) {
  pthread_mutex_init(&lock, NULL);
}

/* Taking a sample brings the program to a safe point, where a snapshot may be waiting. So a
 * domain's latest young block is alive far more often than chance would have it, and is left out.
 */
void ta_samples_each(void (*visit)(const struct ta_sample *sample)) {
  for (size_t i = 0; i < old.count; i++)
    visit(old.items[i]);
  for (size_t i = 0; i < sampler_count; i++)
    for (size_t j = 0, count = samplers[i]->young.count; j < count; j++)
      if (j + 1 < count || samplers[i]->young.items[j]->heap_bytes == 0)
        visit(samplers[i]->young.items[j]);
}

const struct ta_sample *ta_samples_bequest(uintptr_t address) {
  const struct ta_sample *const sample = *bequest_at(address);
  return sample != NULL && sample->block == address ? sample : NULL;
}

bool ta_samples_were_lost(void) {
  return were_lost;
}
