/* TREEALLOC_OPTIONS=key=value,key=value. Every build knows every key, because child processes
 * inherit the variable; each ignores those that do not apply to it. */
#ifndef TREEALLOC_ALLOC_OPTIONS_OPTIONS_H
#define TREEALLOC_ALLOC_OPTIONS_OPTIONS_H

#include <inttypes.h>
#include <stddef.h>

/* The exit status of treealloc's own failures. */
enum { TA_EXIT_FAILURE = 125 };

/* How the line of stats=1 begins. */
#define TA_STATS_FORMAT "treealloc: allocator=%s allocations=%" PRIu64

struct ta_options {
  uint64_t stats;
  uint64_t huge_pages;
  uint64_t release;
  uint64_t brisk_marking;
  /* For _tree_check. */
  uint64_t check_every;
  uint64_t quarantine_mb;
  uint64_t undefined_bytes;
  uint64_t naked_pointers;
  uint64_t keep_going;
  uint64_t stress;
  uint64_t seed;
};

typedef void ta_pattern_visitor(const char *pattern, size_t length);

/* Reads the variable, and gives each `suppress=PATTERN` to `suppress` unless that is NULL. On an
 * unknown key or a bad value, says so and exits with TA_EXIT_FAILURE. */
struct ta_options ta_options_read(ta_pattern_visitor *suppress);

#endif
