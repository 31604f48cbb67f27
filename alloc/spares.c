#include "alloc/spares.h"

#include "alloc/domains/bits.h"

static size_t units_for(size_t bytes) {
  return bytes / TA_UNIT_BYTES + (bytes % TA_UNIT_BYTES != 0);
}

static struct ta_mapping withdraw(struct ta_spares *spares, const struct ta_arena *arena,
                                  size_t first, size_t end) {
  const size_t bytes = ta_bits_fill(spares->units, first, end, false) * TA_UNIT_BYTES;
  spares->bytes -= bytes;
  return (struct ta_mapping){(void *)(arena->base + first * TA_UNIT_BYTES), bytes};
}

void ta_spares_put(struct ta_spares *spares, const struct ta_arena *arena,
                   struct ta_mapping mapping) {
  const size_t first = ((uintptr_t)mapping.start - arena->base) / TA_UNIT_BYTES;
  const size_t end = first + mapping.bytes / TA_UNIT_BYTES;
  ta_bits_fill(spares->units, first, end, true);
  spares->bytes += mapping.bytes;
  if (spares->end_unit < end)
    spares->end_unit = end;
}

struct ta_mapping ta_spares_take(struct ta_spares *spares, const struct ta_arena *arena,
                                 size_t bytes) {
  const size_t units = units_for(bytes);
  for (size_t end = 0; end < spares->end_unit;) {
    const size_t first = ta_bits_find(spares->units, end, spares->end_unit, true);
    end = ta_bits_find(spares->units, first, spares->end_unit, false);
    if (end - first >= units)
      return withdraw(spares, arena, first, first + units);
  }
  return (struct ta_mapping){0};
}

void ta_spares_unmap(struct ta_spares *spares, struct ta_arena *arena, size_t bytes) {
  for (size_t units = units_for(bytes); units > 0 && spares->bytes > 0;) {
    const size_t end = ta_bits_find_last(spares->units, 0, spares->end_unit, true);
    const size_t first =
        ta_bits_find_last(spares->units, end > units ? end - units : 0, end, false);
    ta_arena_unmap(arena, withdraw(spares, arena, first, end));
    spares->end_unit = first;
    units -= end - first;
  }
}
