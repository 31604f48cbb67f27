#include "timer/heap/stacks.h"

#include "timer/heap/frames.h"
#include "timer/heap/lines.h"
#include "timer/heap/owners.h"
#include "timer/heap/samples.h"

#include <string.h>

struct sum {
  uintptr_t frames[TA_SAMPLE_FRAMES];
  size_t depth;
  uint32_t owner;
  const char *identifier; /* of custom blocks that declare no memory, or NULL */
  uint64_t samples, exact_bytes, estimated_bytes, off_heap_bytes, undeclared_blocks;
};

static TA_ARRAY(struct sum) sums;
static struct ta_table numbers; /* of the sums, by two hashes of the stack and by the owner */
static struct ta_table counted; /* the addresses of shared data whose bigarray is itself alive */

static struct sum *sum_of(const uintptr_t *frames, size_t depth, uint32_t owner,
                          const char *identifier) {
  struct ta_key key = {(uintptr_t)identifier, depth, owner};
  for (size_t i = 0; i < depth; i++) {
    key.a = ta_mix(key.a, frames[i]);
    key.b = ta_mix(key.b, frames[depth - 1 - i]);
  }
  uint64_t *const number = ta_table_at(&numbers, key);
  if (*number == 0) {
    TA_PUSH(sums, (struct sum){.depth = depth, .owner = owner, .identifier = identifier});
    memcpy(sums.items[sums.count - 1].frames, frames, depth * sizeof *frames);
    *number = sums.count;
  }
  return &sums.items[*number - 1];
}

/* A custom block holds its memory until it is finalised, so those that declare none are counted
 * whether they are reached or not. */
static void add_sample(const struct ta_sample *sample) {
  if (sample->undeclared_blocks != 0) {
    const struct ta_shape shape = ta_host_shape(sample->block);
    if (shape.form == TA_FORM_CUSTOM)
      sum_of(sample->frames, sample->depth, 0, (const char *)shape.detail)->undeclared_blocks +=
          sample->undeclared_blocks;
    return;
  }
  if (!ta_reach_has(sample->block))
    return;
  struct sum *const sum = sum_of(sample->frames, sample->depth, ta_owner_of(sample->block), NULL);
  sum->samples++;
  *(sample->is_exact ? &sum->exact_bytes : &sum->estimated_bytes) += sample->heap_bytes;
  if (sample->off_heap_bytes == 0)
    return;
  const bool is_bigarray = ta_host_shape(sample->block).form == TA_FORM_BIGARRAY;
  const struct ta_holding holding =
      is_bigarray ? ta_host_holding(sample->block) : (struct ta_holding){0};
  if (!is_bigarray || holding.bytes != 0) /* a mapped file declares memory, but owns none */
    sum->off_heap_bytes += sample->off_heap_bytes;
  if (holding.is_shared)
    *ta_table_at(&counted, (struct ta_key){.a = holding.address}) = true;
}

static struct ta_table by_data; /* dead bigarrays that no collection has seen yet */

static void index_unreached(const struct ta_sample *sample) {
  const uintptr_t address = sample->off_heap_bytes == 0 || ta_reach_has(sample->block)
                                ? 0
                                : ta_host_bequest(sample->block);
  if (address != 0)
    *ta_table_at(&by_data, (struct ta_key){.a = address}) = (uintptr_t)sample;
}

/* A fiber's stack is put down to the place where the fiber waits. The data of a slice is put down
 * to the place that made the whole bigarray. */
static void add_holder(uintptr_t block) {
  const struct ta_holding holding = ta_host_holding(block);
  if (ta_host_shape(block).form == TA_FORM_FIBER) {
    uintptr_t frames[TA_SAMPLE_FRAMES];
    const size_t depth = ta_host_fiber_stack(block, frames, TA_SAMPLE_FRAMES);
    sum_of(frames, depth, ta_owner_of(block), NULL)->off_heap_bytes += holding.bytes;
    return;
  }
  const struct ta_key key = {.a = holding.address};
  const struct ta_sample *sample = (const struct ta_sample *)ta_table_get(&by_data, key);
  if (sample == NULL)
    sample = ta_samples_bequest(holding.address);
  if (sample != NULL && !ta_table_get(&counted, key))
    sum_of(sample->frames, sample->depth, ta_owner_of(block), NULL)->off_heap_bytes +=
        sample->off_heap_bytes;
}

void ta_stacks_write(void) {
  sums.count = 0;
  numbers = (struct ta_table){0};
  ta_samples_each(add_sample);
  ta_samples_each(index_unreached);
  ta_reach_each_holder(add_holder);
  for (const struct sum *sum = sums.items; sum < sums.items + sums.count; sum++) {
    ta_frames_write(sum->frames, sum->depth);
    ta_line(sum->identifier == NULL ? "stack" : "undeclared");
    ta_line_list("frames", sum->frames, sum->depth);
    ta_line_text("identifier", sum->identifier);
    ta_line_number("blocks", sum->undeclared_blocks);
    ta_line_number("owner", sum->owner);
    ta_line_number("samples", sum->samples);
    ta_line_number("exact_bytes", sum->exact_bytes);
    ta_line_number("estimated_bytes", sum->estimated_bytes);
    ta_line_number("off_heap_bytes", sum->off_heap_bytes);
  }
}
