#include "timer/heap/tables.h"

#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_BYTES = 1 << 16, FIRST_CAPACITY = 256 };

struct ta_entry {
  struct ta_key key;
  uint64_t number;
  bool is_used;
};

static void *checked(void *pages) {
  if (pages == MAP_FAILED)
    _exit(TA_COPY_OUT_OF_MEMORY);
  return pages;
}

void *ta_pages(size_t bytes) {
  return checked(mmap(NULL, bytes + 1, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
}

void *ta_pages_double(void *pages, size_t *bytes) {
  const size_t old_bytes = *bytes;
  *bytes = pages == NULL ? FIRST_BYTES : 2 * old_bytes;
  return pages == NULL ? ta_pages(*bytes - 1)
                       : checked(mremap(pages, old_bytes, *bytes, MREMAP_MAYMOVE));
}

static struct ta_entry *find(const struct ta_table *table, struct ta_key key) {
  for (size_t i = ta_mix(ta_mix(ta_mix(0, key.a), key.b), key.c);; i++) {
    struct ta_entry *const entry = &table->entries[i & (table->capacity - 1)];
    if (!entry->is_used ||
        (entry->key.a == key.a && entry->key.b == key.b && entry->key.c == key.c))
      return entry;
  }
}

static void grow(struct ta_table *table) {
  const struct ta_table old = *table;
  table->capacity = old.capacity == 0 ? FIRST_CAPACITY : 2 * old.capacity;
  table->entries = ta_pages(table->capacity * sizeof *table->entries);
  for (size_t i = 0; i < old.capacity; i++)
    if (old.entries[i].is_used)
      *find(table, old.entries[i].key) = old.entries[i];
  if (old.entries != NULL)
    munmap(old.entries, old.capacity * sizeof *old.entries);
}

uint64_t *ta_table_at(struct ta_table *table, struct ta_key key) {
  if (2 * table->count >= table->capacity)
    grow(table);
  struct ta_entry *const entry = find(table, key);
  if (!entry->is_used) {
    *entry = (struct ta_entry){key, 0, true};
    table->count++;
  }
  return &entry->number;
}

uint64_t ta_table_get(const struct ta_table *table, struct ta_key key) {
  return table->count == 0 ? 0 : find(table, key)->number;
}
