#include "integration/common/checker/stubs/remembered.h"

#include "checker/memory.h"
#include "checker/stacks.h"
#include "integration/common/family.h"

#include <stdatomic.h>

enum { LEAST_SLOTS = 512 };

static struct offer {
  const struct caml_ref_table *table;
  size_t taken; /* how many of its entries are in the hash set already */
} offers[TA_MOST_DOMAINS];
static atomic_size_t offer_count;

/* The hash set, with open addressing. ta_is_remembered adds the entries that the lists have
 * gained since it was last called. */
static const value **slots;
static size_t capacity;

void ta_remembered_offer(void) {
  offers[offer_count++].table = ta_remembered_table();
}

static void empty_set(void) {
  ta_pages_free(slots, capacity * sizeof *slots);
  slots = NULL;
  capacity = 0;
  for (size_t i = 0; i < offer_count || i == 0; i++)
    offers[i].taken = 0;
}

void ta_remembered_forget(void) {
  empty_set();
  offer_count = 0;
}

static const value **slot_of(const value *field) {
  size_t slot = ta_hash_step(0, (uintptr_t)field) & (capacity - 1);
  while (slots[slot] != NULL && slots[slot] != field)
    slot = (slot + 1) & (capacity - 1);
  return &slots[slot];
}

static size_t length(const struct caml_ref_table *table) {
  return (size_t)(table->ptr - table->base);
}

bool ta_is_remembered(const ta_word *field) {
  static size_t tables_before;
  const size_t tables = offer_count == 0 ? 1 : offer_count;
  if (offer_count == 0)
    offers[0].table = ta_remembered_table();
  size_t entries = 0;
  for (size_t i = 0; i < tables; i++)
    entries += length(offers[i].table);
  if (2 * entries >= capacity || tables != tables_before) {
    empty_set();
    for (capacity = LEAST_SLOTS; capacity < 4 * entries;)
      capacity *= 2;
    slots = ta_pages(capacity * sizeof *slots);
  }
  tables_before = tables;
  for (struct offer *offer = offers; offer < offers + tables; offer++)
    for (; offer->taken < length(offer->table); offer->taken++)
      *slot_of(offer->table->base[offer->taken]) = offer->table->base[offer->taken];
  return *slot_of((const value *)field) != NULL;
}
