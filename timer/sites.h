/* Sums samples of allocation by site, the place in the program that allocates. The sites are a hash
 * table of fixed size in the record. Each family decides when to take a sample, and finds the site.
 */
#ifndef TREEALLOC_TIMER_SITES_H
#define TREEALLOC_TIMER_SITES_H

#include "timer/record.h"

#include <stddef.h>

/* Adds a sample for the OCaml code that is now calling the runtime. It stands for so many words of
 * the minor heap, and so many allocated directly in the major heap. If the table has no room, a
 * site with few words is evicted. Returns the site, or NULL if there is no such code. */
struct ta_site *ta_sites_sample(uint64_t young_words, uint64_t major_words);

/* A uniform random number below `bound`. The seed is fixed, so that a run can be repeated. */
uint64_t ta_random_below(uint64_t bound);

/* The OCaml code that is calling the runtime. If that is the standard library's, its client is the
 * nearest function on the stack that is not. */
struct ta_caller {
  uintptr_t pc;                    /* the return address into it; 0 if there is no such code */
  const char *client;              /* the client's name, which lasts as long as the code; or NULL */
  uintptr_t outer[TA_OUTER_CALLS]; /* return addresses that may be the client's, or 0 */
  bool is_bare;                    /* the runtime's tables must not be asked about it now */
};

/* Whether `site` is this caller's; and makes it so, with no samples. The second needs the record's
 * lock. */
bool ta_site_is(const struct ta_site *site, const struct ta_caller *caller);
void ta_site_set(struct ta_site *site, const struct ta_caller *caller);

/* The adapter defines the next three. */

/* A sample of allocation has no client in bytecode, where the many possible ones would fill the
 * table. For a recursion, the caller is the function that fills the stack, and not the innermost.
 */
enum ta_purpose { TA_FOR_SAMPLE, TA_FOR_CULPRIT, TA_FOR_RECURSION };

/* Call the first in a hook. The second is safe on any thread, in a call of malloc for `bytes` that
 * returns to `from`. */
struct ta_caller ta_caller_find(enum ta_purpose purpose);
struct ta_caller ta_caller_of_malloc(uintptr_t from, size_t bytes);

/* Fills in the file, the offsets and the name of a new site, whose `pc` is set. */
void ta_caller_describe(struct ta_site *site, const struct ta_caller *caller);

/* For ta_caller_describe. The first two turn `pc` into a file and an offset, for native code and
 * for bytecode. The third stores a name that the runtime's own tables have given. */
void ta_site_locate(struct ta_site *site);
void ta_site_locate_bytecode(struct ta_site *site, const void *code, uint64_t code_bytes);
void ta_site_name(struct ta_site *site, const char *function, const char *file, int line);

/* The bytecode interpreter pushes its program counter before it calls the runtime, at a depth that
 * depends on the kind of call. Returns the first of the stack's top few words that points into
 * code, or 0. */
uintptr_t ta_bytecode_pc(const void *top, const void *end, bool (*is_code)(uintptr_t word));

#endif
