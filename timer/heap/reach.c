#include "timer/heap/reach.h"

#include "timer/heap/roots.h"
#include "timer/heap/samples.h"
#include "timer/heap/tables.h"

/* A block takes at least 16 bytes, so one bit for each 16 tells all blocks apart. The bits lie in
 * regions of 64 MiB of addresses, which are made as they are needed. */
enum { GRAIN_BITS = 4, CELL_BITS = GRAIN_BITS + 5, REGION_BITS = 26, ADDRESS_BITS = 48 };
enum { CELLS = 1 << (REGION_BITS - CELL_BITS), REGIONS = 1 << (ADDRESS_BITS - REGION_BITS) };

/* An ephemeron may be held by the data of another. Deeper chains than this are left out. */
enum { EPHEMERON_ROUNDS = 8 };

struct cell {
  uint32_t marks, first_number;
};

static struct cell **regions;
static TA_ARRAY(uintptr_t) used_regions, pending, holders;
static struct ta_table declared_bytes; /* by block */
static struct ta_table first_holder;   /* by the address of shared data */
static struct ta_amount total;

static uint32_t bit_of(uintptr_t block) {
  return 1U << (block >> GRAIN_BITS & 31);
}

static struct cell *cell_of(uintptr_t block) {
  struct cell *const region = regions[block >> REGION_BITS & (REGIONS - 1)];
  return region == NULL ? NULL : &region[block >> CELL_BITS & (CELLS - 1)];
}

bool ta_reach_has(uintptr_t block) {
  const struct cell *const cell = cell_of(block);
  return cell != NULL && (cell->marks & bit_of(block)) != 0;
}

static void mark(uintptr_t block) {
  const uintptr_t region = block >> REGION_BITS & (REGIONS - 1);
  if (regions[region] == NULL) {
    regions[region] = ta_pages(CELLS * sizeof(struct cell));
    TA_PUSH(used_regions, region);
  }
  struct cell *const cell = cell_of(block);
  if ((cell->marks & bit_of(block)) == 0) {
    cell->marks |= bit_of(block);
    TA_PUSH(pending, block);
  }
}

static uint64_t off_heap_bytes(uintptr_t block, enum ta_form form) {
  if (form == TA_FORM_CUSTOM)
    return ta_table_get(&declared_bytes, (struct ta_key){.a = block});
  if (form != TA_FORM_BIGARRAY && form != TA_FORM_FIBER)
    return 0;
  const struct ta_holding holding = ta_host_holding(block);
  if (!holding.is_shared)
    return holding.bytes;
  uint64_t *const first = ta_table_at(&first_holder, (struct ta_key){.a = holding.address});
  if (*first == 0) {
    *first = block;
    TA_PUSH(holders, block);
  }
  return *first == block ? holding.bytes : 0;
}

struct ta_amount ta_reach_amount(uintptr_t block, struct ta_shape shape) {
  return (struct ta_amount){1, (shape.wosize + 1) * sizeof block,
                            off_heap_bytes(block, shape.form)};
}

/* The fields are taken last to first. A list's head is then finished before its tail, and `pending`
 * stays short. */
static void drain(void) {
  while (pending.count > 0) {
    const uintptr_t block = pending.items[--pending.count];
    const struct ta_shape shape = ta_host_shape(block);
    ta_amount_add(&total, ta_reach_amount(block, shape));
    if (shape.form == TA_FORM_FIBER)
      TA_PUSH(holders, block);
    for (struct ta_fields fields = ta_host_fields(block); fields.end != fields.start;) {
      const uintptr_t field = *--fields.end, child = (field & 1) != 0 ? 0 : ta_host_block(field);
      if (child != 0)
        mark(child);
    }
  }
}

static void mark_weakly_held(uintptr_t ephemeron, struct ta_fields fields) {
  if (!ta_reach_has(ephemeron))
    return;
  for (; fields.start != fields.end; fields.start++) {
    const uintptr_t block = ta_host_block(*fields.start);
    if (block == 0 || ta_reach_has(block))
      continue;
    ta_roots_add(TA_RANK_WEAK, block, TA_ROOT_WEAK, ephemeron, 0);
    mark(block);
    drain();
  }
}

static void note_declared(const struct ta_sample *sample) {
  if (sample->off_heap_bytes != 0)
    *ta_table_at(&declared_bytes, (struct ta_key){.a = sample->block}) += sample->off_heap_bytes;
}

struct ta_amount ta_reach_mark(void) {
  regions = ta_pages(REGIONS * sizeof(struct cell *));
  ta_samples_each(note_declared);
  for (enum ta_rank rank = 0; rank < TA_RANK_WEAK; rank++)
    for (size_t i = 0; i < ta_roots_of(rank)->count; i++) {
      mark(ta_roots_of(rank)->items[i].block);
      drain();
    }
  uint64_t blocks_before = 0;
  for (int round = 0; round < EPHEMERON_ROUNDS && total.blocks != blocks_before; round++) {
    blocks_before = total.blocks;
    ta_host_each_ephemeron(mark_weakly_held);
  }
  return total;
}

void ta_reach_each_holder(void (*visit)(uintptr_t block)) {
  for (size_t i = 0; i < holders.count; i++)
    visit(holders.items[i]);
}

void ta_reach_number_blocks(void) {
  uint32_t number = 0;
  for (size_t i = 0; i < used_regions.count; i++) {
    struct cell *const region = regions[used_regions.items[i]];
    for (struct cell *cell = region; cell < region + CELLS; cell++)
      if (cell->marks != 0) {
        cell->first_number = number;
        number += (uint32_t)__builtin_popcount(cell->marks);
      }
  }
}

uint32_t ta_reach_number(uintptr_t block) {
  const struct cell *const cell = cell_of(block);
  return cell->first_number + (uint32_t)__builtin_popcount(cell->marks & (bit_of(block) - 1));
}
