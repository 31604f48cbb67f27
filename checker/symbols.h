/* Names and source lines for code addresses. They come from binutils' addr2line, run as a child,
 * because code in users' programs may link with libc alone; ocamlopt needs binutils anyway.
 * Nothing here uses malloc, so it works after a crash in there. */
#ifndef TREEALLOC_CHECKER_SYMBOLS_H
#define TREEALLOC_CHECKER_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ta_symbol {
  char function[512];
  char place[320];    /* FILE:LINE, or OBJECT+OFFSET without debug information */
  char file[1024];    /* with its folder, as the compiler recorded it */
  unsigned long line; /* 0 if it and the file are unknown */
  bool inlined;       /* into the symbol that comes next */
};

typedef void ta_symbol_visitor(const struct ta_symbol *symbol, void *context);

/* Visits, for each address in turn, the functions inlined there and then the one that holds them.
 */
void ta_symbolise(const uintptr_t *pcs, size_t count, ta_symbol_visitor *visit, void *context);

/* The function whose code holds `pc`. */
struct ta_symbol ta_symbol_at(uintptr_t pc);

/* The same, but a name of C++ stays as the linker has it. */
struct ta_symbol ta_mangled_symbol_at(uintptr_t pc);

/* Whether addr2line has ever failed to answer, so that some symbols had no file and line. */
bool ta_symbols_are_incomplete(void);

/* Identifies the executable or library that holds `pc`; NULL if none does. */
const void *ta_elf_object_of(uintptr_t pc);

/* Whether `pc` is in libc, the loader, or Valgrind's or AddressSanitizer's stand-ins for them. */
bool ta_is_system_code(uintptr_t pc);

#endif
