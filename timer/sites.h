/* Sums samples of allocation by site, the place in the program that allocates. The sites are a hash
 * table of fixed size in the record. Each family decides when to take a sample, and finds the site.
 */
#ifndef TREEALLOC_TIMER_SITES_H
#define TREEALLOC_TIMER_SITES_H

#include "timer/record.h"

/* Adds a sample for the OCaml code that is now calling the runtime. It stands for so many words of
 * the minor heap, and so many allocated directly in the major heap. If the table has no room, a
 * site with few words is evicted. */
void ta_sites_sample(uint64_t young_words, uint64_t major_words);

/* A uniform random number below `bound`. The seed is fixed, so that a run can be repeated. */
uint64_t ta_random_below(uint64_t bound);

/* The executable or library that holds an address. */
struct ta_object {
  uintptr_t base;
  const char *path; /* empty for the executable, NULL if there is no such object */
};

struct ta_object ta_object_of(uintptr_t address);

/* Each runtime family defines these three. */

/* The return address into the OCaml code that is calling the runtime; 0 if there is no such code.
 */
uintptr_t ta_caller_pc(void);

/* If that code is the standard library's, the name of the nearest function on the stack that is
 * not. NULL if it is not known. The text lasts as long as the code. */
const char *ta_caller_client(void);

/* Fills in the file, the offset and the name of a new site, whose `pc` is set. */
void ta_caller_describe(struct ta_site *site);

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
