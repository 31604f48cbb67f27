/* Arrays and hash tables for a copy. They take their memory from the kernel, because another thread
 * may have been inside malloc at the fork. Running out of it ends the copy. */
#ifndef TREEALLOC_TIMER_HEAP_TABLES_H
#define TREEALLOC_TIMER_HEAP_TABLES_H

#include <stddef.h>
#include <stdint.h>

/* The exit status of a copy that has run out of memory. */
enum { TA_COPY_OUT_OF_MEMORY = 2 };

/* Zeroed memory, which is never freed. */
__attribute__((returns_nonnull)) void *ta_pages(size_t bytes);

/* An array that grows. It starts all zero, and its items move when it grows. */
#define TA_ARRAY(...)                                                                              \
  struct {                                                                                         \
    __typeof__(__VA_ARGS__) *items;                                                                \
    size_t count, bytes;                                                                           \
  }

#define TA_PUSH(array, ...)                                                                        \
  do {                                                                                             \
    if (((array).count + 1) * sizeof(__typeof__(*(array).items)) > (array).bytes)                  \
      (array).items = ta_pages_double((array).items, &(array).bytes);                              \
    (array).items[(array).count] = (__VA_ARGS__);                                                  \
    (array).count++;                                                                               \
  } while (0)

__attribute__((returns_nonnull)) void *ta_pages_double(void *pages, size_t *bytes);

struct ta_key {
  uintptr_t a, b, c;
};

/* A hash table from keys to numbers. It starts all zero. */
struct ta_table {
  struct ta_entry *entries;
  size_t count, capacity;
};

/* The place of the key's number, which is 0 if the key is new. It lasts until the next call. */
uint64_t *ta_table_at(struct ta_table *table, struct ta_key key);

/* The key's number, or 0. */
uint64_t ta_table_get(const struct ta_table *table, struct ta_key key);

static inline uint64_t ta_mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

#endif
