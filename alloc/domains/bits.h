/* Sets of slabs, as arrays of bits. Every range is [first, end). */
#ifndef TREEALLOC_ALLOC_DOMAINS_BITS_H
#define TREEALLOC_ALLOC_DOMAINS_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline bool ta_bits_test(const uint64_t *bits, size_t index) {
  return (bits[index / 64] >> index % 64 & 1) != 0;
}

/* Gives `value` to every bit of the range, and returns how many changed. */
static inline size_t ta_bits_fill(uint64_t *bits, size_t first, size_t end, bool value) {
  size_t changed = 0;
  while (first < end) {
    const size_t count = end - first < 64 - first % 64 ? end - first : 64 - first % 64;
    const uint64_t mask = UINT64_MAX >> (64 - count) << first % 64;
    const uint64_t wrong = (value ? ~bits[first / 64] : bits[first / 64]) & mask;
    bits[first / 64] ^= wrong;
    changed += (size_t)__builtin_popcountll(wrong);
    first += count;
  }
  return changed;
}

/* The lowest index of the range whose bit is `value`, or else `end`. */
static inline size_t ta_bits_find(const uint64_t *bits, size_t first, size_t end, bool value) {
  while (first < end) {
    const uint64_t matches = (value ? bits[first / 64] : ~bits[first / 64]) >> first % 64;
    if (matches != 0) {
      first += (size_t)__builtin_ctzll(matches);
      break;
    }
    first += 64 - first % 64;
  }
  return first < end ? first : end;
}

/* One more than the highest index of the range whose bit is `value`, or else `first`. */
static inline size_t ta_bits_find_last(const uint64_t *bits, size_t first, size_t end, bool value) {
  while (end > first) {
    const size_t last = end - 1;
    const uint64_t matches = (value ? bits[last / 64] : ~bits[last / 64]) << (63 - last % 64);
    if (matches != 0) {
      end -= (size_t)__builtin_clzll(matches);
      break;
    }
    end -= last % 64 + 1;
  }
  return end > first ? end : first;
}

#endif
