/* Names and source lines for code addresses. They come from binutils' addr2line, run as a child,
 * because code in users' programs may link with libc alone; ocamlopt needs binutils anyway. */
#ifndef TREEALLOC_CHECKER_SYMBOLS_H
#define TREEALLOC_CHECKER_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ta_symbol {
  char function[160];
  char place[320]; /* FILE:LINE, or OBJECT+OFFSET without debug information */
  bool inlined;    /* into the symbol that comes next */
};

typedef void ta_symbol_visitor(const struct ta_symbol *symbol, void *context);

/* Visits, for each address in turn, the functions inlined there and then the one that holds them.
 */
void ta_symbolise(const uintptr_t *pcs, size_t count, ta_symbol_visitor *visit, void *context);

/* The function whose code holds `pc`. */
struct ta_symbol ta_symbol_at(uintptr_t pc);

/* Whether addr2line has ever failed to answer, so that some symbols had no file and line. */
bool ta_symbols_are_incomplete(void);

/* Identifies the executable or library that holds `pc`; NULL if none does. */
const void *ta_elf_object_of(uintptr_t pc);

/* Whether `pc` is in libc, the loader or Valgrind's stand-ins for them. */
bool ta_is_system_code(uintptr_t pc);

#endif
