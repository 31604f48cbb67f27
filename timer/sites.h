/* Samples of allocation, summed by the place in the code that made them. */
#ifndef TREEALLOC_TIMER_SITES_H
#define TREEALLOC_TIMER_SITES_H

#include "timer/record.h"

/* Adds a sample that stands for so many words, for the OCaml code that is calling the runtime. When
 * the table is full, light sites make way. */
void ta_sites_sample(uint64_t young_words, uint64_t major_words);

/* Uniform below `bound`, from a fixed seed, so that a run can be repeated. */
uint64_t ta_random_below(uint64_t bound);

/* The executable or library that holds an address. */
struct ta_object {
  uintptr_t base;
  const char *path; /* empty for the executable, NULL if there is no such object */
};

struct ta_object ta_object_of(uintptr_t address);

/* Each runtime family defines these three. */

/* Where the OCaml code that is calling the runtime will go on; 0 if there is none. */
uintptr_t ta_caller_pc(void);

/* If that code is the standard library's, the name of the nearest function on the stack that is
 * not. NULL if it is not known. The text lasts as long as the code. */
const char *ta_caller_client(void);

/* Fills in a new site for that caller, with the help of those below. */
void ta_caller_describe(struct ta_site *site);

void ta_site_locate(struct ta_site *site);
void ta_site_locate_bytecode(struct ta_site *site, const void *code, uint64_t code_bytes);
void ta_site_name(struct ta_site *site, const char *function, const char *file, int line);

/* The place that the interpreter has saved among the top few words of its stack, or 0. */
uintptr_t ta_bytecode_pc(const void *top, const void *end, bool (*is_code)(uintptr_t word));

#endif
